//! Asking in the terminal, one key for each answer.

use console::{Key, Term};

use super::file::LabelFile;
use super::questions::Question;
use super::screen::Screen;
use crate::cli::Console;
use crate::error::Problem;
use crate::report::Paint;
use crate::text::{excerpt, plain};

/// Returns how many answers were given.
pub(super) fn ask(
    questions: &[Question],
    file: &mut LabelFile<'_>,
    console: Console,
) -> Result<usize, Problem> {
    // Two judges with one rubric need only one answer.
    let all =
        Vec::from_iter(questions.chunk_by(|a, b| a.wording == b.wording && a.texts == b.texts));
    let open = all.iter().map(|same| Vec::from_iter(same.iter().filter(|it| !it.is_answered)));
    let open: Vec<Vec<&Question>> = open.filter(|same| !same.is_empty()).collect();
    let (terminal, paint) = (Term::stdout(), console.out);
    let lost = |error| Problem::new(format!("cannot use the terminal: {error}"));
    let (mut answers, mut notice, mut is_whole) = (Vec::new(), None, false);
    loop {
        let given = answers.len();
        let (height, width) = terminal.size();
        let screen = Screen {
            width: width.into(),
            height: if is_whole { usize::MAX } else { height.into() },
            progress: [all.len() - open.len() + given, all.len()],
            paint,
        };
        let same = open.get(given).map_or(&[][..], Vec::as_slice);
        let remarks = notice.map_or_else(|| remarks(&open, &answers, paint), String::from);
        terminal.clear_screen().map_err(lost)?;
        console.print(&screen.draw(same, &remarks))?;
        let key = match terminal.read_key_raw().map_err(lost)? {
            Key::Char(key) => key.to_ascii_lowercase(),
            Key::CtrlC => 'q',
            _ => continue,
        };
        let answer = [('y', "yes"), ('n', "no"), ('s', "skip")].into_iter().find(|it| it.0 == key);
        match (key, answer) {
            (_, Some((_, answer))) if !same.is_empty() => {
                file.add(&same.iter().map(|question| question.line(answer)).collect::<String>())?;
                answers.push(answer);
                (notice, is_whole) = (None, false);
            }
            ('u', _) if file.undo()? => {
                notice = answers.pop().map(|_| "That answer is taken back.")
            }
            ('u', _) => {
                notice = Some(
                    "Nothing to undo: the file's last line is not an answer from this session.",
                )
            }
            ('m', _) => is_whole = !is_whole,
            ('q', _) => break,
            _ => {}
        }
    }
    terminal.clear_screen().map_err(lost)?;
    Ok(answers.len())
}

/// A person tends to follow a verdict that they have seen, so none is shown until every question on its reply is answered.
fn remarks(open: &[Vec<&Question>], answers: &[&str], paint: Paint) -> String {
    let (answered, rest) = open.split_at(answers.len());
    let is_on_last = |same: &[&Question]| answered.last().is_some_and(|it| it[0].id == same[0].id);
    if rest.first().is_some_and(|next| is_on_last(next)) {
        return String::new();
    }
    let first = answered.len() - answered.iter().rev().take_while(|it| is_on_last(it)).count();
    let on_last = answered.iter().zip(answers).skip(first);
    let each = on_last.flat_map(|(same, answer)| same.iter().map(|it| remark(it, answer, paint)));
    each.collect::<Vec<_>>().join("\n")
}

fn remark(question: &Question, answer: &str, paint: Paint) -> String {
    const LONGEST_REASON: usize = 240;
    let start = plain(&format!("{}, {}: you said {answer}", question.id, question.metric));
    match question.verdict.as_ref().filter(|_| answer != "skip") {
        None => start,
        Some(verdict) if verdict.is_yes == (answer == "yes") => {
            format!("{start}, and {}", paint.good("the judge agrees"))
        }
        Some(verdict) => {
            let reason = verdict.reason.as_ref().map(|it| plain(&excerpt(it, LONGEST_REASON)));
            let reason = reason.map(|it| format!("\n  {}", paint.faint(it))).unwrap_or_default();
            format!("{start}, and {}{reason}", paint.caution("the judge disagrees"))
        }
    }
}
