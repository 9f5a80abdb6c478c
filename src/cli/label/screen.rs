//! One question, laid out for the terminal.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::questions::Question;
use crate::report::Paint;
use crate::suite::Labelled;
use crate::text::{counted, plain, thousands};

/// The width of the column that names each text.
const MARGIN: usize = 12;
const WIDEST_TEXT: usize = 100;
const OUTPUTS: [&str; 2] = ["output", "other"];

/// The texts of a row after their names. Outputs are last, and so nearest to the question.
pub(super) fn texts(Labelled { case, reply, .. }: &Labelled) -> Vec<(&'static str, String)> {
    let mut texts = Vec::from_iter(reply.history.iter().map(|it| ("earlier", it.text().into())));
    texts.push(("input", case.input.clone().into_text().text().into()));
    texts.extend(reply.contexts.iter().filter_map(|it| Some(("passage", it.text()?.into()))));
    for call in &reply.tool_calls {
        texts.push(("tool call", call.to_string()));
        texts.extend(call.result.iter().map(|it| (it.key(), it.text().into())));
    }
    texts.extend(case.answers().iter().map(|answer| ("expected", answer.clone())));
    texts.push(("output", reply.output.clone().unwrap_or_default()));
    texts.extend(case.other_output().map(|other| ("other", other.into())));
    texts
}

pub(super) struct Screen {
    pub width: usize,
    /// Texts are cut until they fit in this many lines.
    pub height: usize,
    /// How many questions are answered, and how many there are.
    pub progress: [usize; 2],
    pub paint: Paint,
}

impl Screen {
    /// `same` are the questions that one key answers. There are none once all are answered.
    pub fn draw(&self, same: &[&Question], remarks: &str) -> String {
        const BAR: usize = 20;
        let (paint, [done, all]) = (self.paint, self.progress);
        let filled = BAR * done / all;
        let bar = paint.good("━".repeat(filled)) + &paint.faint("─".repeat(BAR - filled));
        let progress = format!("{bar} {} of {} answered", thousands(done), thousands(all));
        let keys = |words: &[&str]| {
            let key = |word: &&str| {
                format!("{}{}", paint.action(format!("[{}]", &word[..1])), &word[1..])
            };
            words.iter().map(key).collect::<Vec<_>>().join("  ")
        };
        let Some(question) = same.first() else {
            return format!(
                "{progress}\n\n{remarks}\n\nThat was the last. {}\n",
                keys(&["undo", "quit"])
            );
        };
        let metrics: Vec<&str> = same.iter().map(|it| it.metric.as_str()).collect();
        let asked = wrapped(&format!("{}: {}", metrics.join(", "), question.wording), self.width);
        let asked: Vec<String> = asked.iter().map(|line| paint.strong(line)).collect();
        let keys = keys(&["yes", "no", "skip", "undo", "more", "quit"]);
        let head = format!("{progress}  {}\n\n", paint.faint(plain(&question.id)));
        let foot = format!("\n{}\n\n{keys}\n\n{remarks}\n", asked.join("\n"));
        let rows = |line: &str| line.width().div_ceil(self.width).max(1);
        let used: usize = head.lines().chain(foot.lines()).map(rows).sum();
        head + &self.body(&question.row, self.height.saturating_sub(used + 1)) + &foot
    }

    fn body(&self, row: &Labelled, room: usize) -> String {
        let wrap =
            |(name, text): (_, String)| (name, wrapped(&text, self.width.saturating_sub(MARGIN)));
        let texts: Vec<(&str, Vec<String>)> = texts(row).into_iter().map(wrap).collect();
        let share = |name: &str, most: usize| if OUTPUTS.contains(&name) { 3 * most } else { most };
        let height = |most| texts.iter().map(|it| it.1.len().min(share(it.0, most))).sum::<usize>();
        let longest = texts.iter().map(|(_, lines)| lines.len()).max().unwrap_or(0);
        let most = (2..=longest).rev().find(|&most| height(most) <= room).unwrap_or(2);
        let mut body = String::new();
        for (mut name, mut lines) in texts {
            let kept = share(name, most) - 1;
            if lines.len() > kept + 1 {
                let rest = counted(lines.split_off(kept).len(), "more line");
                lines.push(self.paint.caution(format!("… {rest}, which [m] shows")));
            }
            for line in lines {
                body += &format!("{}{line}\n", self.paint.faint(format!("{name:>9} │ ")));
                name = "";
            }
        }
        body
    }
}

/// Lines of at most `width` columns that a terminal takes for text. There is at least one.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let width = width.clamp(MARGIN, WIDEST_TEXT);
    let mut lines = Vec::new();
    for paragraph in text.replace("\r\n", "\n").replace('\t', "    ").split('\n') {
        let (mut line, mut used) = (String::new(), 0);
        for character in plain(paragraph).chars() {
            let columns = character.width().unwrap_or(0);
            if used + columns > width {
                let rest = line.split_off(line.rfind(' ').map_or(line.len(), |space| space + 1));
                used = rest.width();
                lines.push(std::mem::replace(&mut line, rest));
            }
            line.push(character);
            used += columns;
        }
        lines.push(line);
    }
    lines
}
