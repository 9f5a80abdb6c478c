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
    let all: Vec<&[Question]> = questions.chunk_by(Question::is_same_as).collect();
    let open = all.iter().map(|same| Vec::from_iter(same.iter().filter(|it| !it.is_answered)));
    let open: Vec<Vec<&Question>> = open.filter(|same| !same.is_empty()).collect();
    let (terminal, paint) = (Term::stdout(), console.out);
    let lost = |error| Problem::new(format!("cannot use the terminal: {error}"));
    let (mut given, mut remarks, mut is_whole) = (0, Vec::new(), false);
    loop {
        let (height, width) = terminal.size();
        let screen = Screen {
            width: width.into(),
            height: if is_whole { usize::MAX } else { height.into() },
            progress: [all.len() - open.len() + given, all.len()],
            paint,
        };
        let same = open.get(given).map_or(&[][..], Vec::as_slice);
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
                remarks = same.iter().map(|question| remark(question, answer, paint)).collect();
                (given, is_whole) = (given + 1, false);
            }
            ('u', _) if file.undo()? => {
                (given, remarks) = (given - 1, vec!["That answer is taken back.".into()]);
            }
            ('u', _) => remarks = vec!["The file does not end in an answer to take back.".into()],
            ('m', _) => is_whole = !is_whole,
            ('q', _) => break,
            _ => {}
        }
    }
    terminal.clear_screen().map_err(lost)?;
    Ok(given)
}

/// The judge's verdict is shown only now, as a person who has seen it tends to follow it.
fn remark(question: &Question, answer: &str, paint: Paint) -> String {
    const LONGEST_REASON: usize = 240;
    let start = plain(&format!("You said {answer} to {} on {}", question.metric, question.id));
    let Some(verdict) = question.verdict.as_ref().filter(|_| answer != "skip") else {
        return format!("{start}.");
    };
    let stance = match verdict.is_yes == (answer == "yes") {
        true => paint.good("the judge agrees"),
        false => paint.caution("the judge disagrees"),
    };
    let reason = verdict.reason.as_ref().map(|it| plain(&excerpt(it, LONGEST_REASON)));
    format!("{start}, and {stance}. {}", paint.faint(reason.unwrap_or_default()))
}
