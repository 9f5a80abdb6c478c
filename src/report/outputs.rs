//! Outputs as the labelled lines of a terminal: one alone, or two with the words that differ marked.

use super::Paint;
use super::diff::{self, Piece};
use crate::baseline::Outputs;
use crate::text::{excerpt, opening, plain, thousands};

/// A labelled line, like `("input", "Which port?")`.
pub(crate) type Field = (&'static str, String);

/// The most characters that are shown of an output or of one change.
const LONGEST: usize = 160;
const CONTEXT: usize = 30;
const MOST_CHANGES: usize = 3;
const MOST_LINES: usize = 8;
/// This labels an output's later lines, so that none can be mistaken for one of evalgate's own.
const CONTINUED: &str = "│";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Brief,
    Whole,
}

pub(crate) fn alone(label: &'static str, output: &str, extent: Extent) -> Vec<Field> {
    let text = if extent == Extent::Whole { output.into() } else { excerpt(output, LONGEST) };
    let has_hidden_edge = output.is_empty() || output.trim() != output;
    let text = if has_hidden_edge { format!("\"{text}\"") } else { text };
    labelled(label, text.split('\n').map(plain).collect(), extent)
}

/// An earlier output and a later one. Either may be as a snapshot keeps it.
pub(crate) struct OutputPair<'a> {
    pub labels: [&'static str; 2],
    pub outputs: [&'a str; 2],
    /// They are known to differ, and only after the part that the snapshot keeps.
    pub has_unseen_change: bool,
}

impl<'a> OutputPair<'a> {
    pub fn new(labels: [&'static str; 2], outputs: [&'a str; 2]) -> Self {
        Self { labels, outputs, has_unseen_change: false }
    }

    /// Short outputs are shown as they are. In long ones `[-…-]` marks deletions and `{+…+}`
    /// insertions.
    pub fn fields(&self, extent: Extent, paint: Paint) -> Vec<Field> {
        let ([earlier, later], [before, now]) = (self.labels, self.outputs);
        let kept = self.outputs.into_iter().filter_map(kept_length).min();
        let starts = self.outputs.map(|it| kept.map_or(it, |kept| opening(it, kept)));
        let unmarked = |now: &str| [alone(earlier, before, extent), alone(later, now, extent)];
        let pieces = (starts[0] != starts[1] && !self.outputs.into_iter().all(is_short))
            .then(|| diff::compare(starts, kept.is_none()))
            .filter(|pieces| pieces.len() > 1 && pieces.iter().any(|it| it.is_change));
        let sides = match pieces {
            Some(pieces) => [0, 1].map(|side| {
                let rest = &self.outputs[side][starts[side].len()..];
                let lines = marked(&spans(&pieces, side, rest, extent), side, paint);
                labelled(self.labels[side], lines, extent)
            }),
            None if starts[0] != starts[1] || extent == Extent::Whole => unmarked(now),
            None if kept.is_some() && kept_length(now).is_none() => {
                unmarked(&format!("…{}{}", last_words(starts[1]), &now[starts[1].len()..]))
            }
            None if kept.is_some() => unmarked("(starts the same)"),
            None => unmarked(if is_short(now) { now } else { "(the same)" }),
        };
        let note = kept.filter(|_| self.has_unseen_change).map(|kept| ("note", unseen(kept)));
        sides.concat().into_iter().chain(note).collect()
    }
}

fn unseen(kept: usize) -> String {
    let fact = format!(
        "the output changed after the {} characters that the baseline keeps",
        thousands(kept)
    );
    if kept == Outputs::Full.limit() {
        return fact;
    }
    format!("{fact}; with `outputs: full`, the next baseline keeps enough to show how")
}

/// How many characters a snapshot kept of this output, if it cut the rest off.
pub(super) fn kept_length(output: &str) -> Option<usize> {
    let length = output.strip_suffix('…')?.chars().count();
    [Outputs::Excerpt, Outputs::Full].map(Outputs::limit).into_iter().find(|&it| it == length)
}

/// Whether an output is short enough to compare by eye.
fn is_short(output: &str) -> bool {
    let fits = |line: &str| line.chars().count() <= 80;
    output.chars().count() <= LONGEST && output.lines().count() <= 4 && output.lines().all(fits)
}

fn first_words(text: &str) -> &str {
    let start = opening(text, CONTEXT);
    let whole_words = start.rsplit_once(char::is_whitespace).map(|(words, _)| words);
    whole_words.filter(|words| start.len() < text.len() && !words.is_empty()).unwrap_or(start)
}

fn last_words(text: &str) -> &str {
    let Some((start, _)) = text.char_indices().nth_back(CONTEXT) else { return text };
    let whole_words = text[start..].split_once(char::is_whitespace).map(|(_, words)| words);
    whole_words.filter(|words| !words.is_empty()).unwrap_or(&text[start..])
}

/// One side's text in parts, each with whether it is a change. `rest` was not compared.
fn spans(pieces: &[Piece<'_>], side: usize, rest: &str, extent: Extent) -> Vec<(String, bool)> {
    let mut spans: Vec<_> =
        pieces.iter().map(|piece| (piece.texts[side].to_owned(), piece.is_change)).collect();
    match spans.last_mut() {
        Some((text, false)) => text.push_str(rest),
        _ => spans.push((rest.into(), false)),
    }
    if extent == Extent::Whole {
        return spans;
    }
    let changes: Vec<usize> = (0..spans.len()).filter(|&index| spans[index].1).collect();
    spans.truncate(changes.get(MOST_CHANGES).copied().unwrap_or(spans.len()));
    let last = spans.len() - 1;
    for (index, (text, is_change)) in spans.iter_mut().enumerate() {
        *text = match index {
            _ if *is_change => excerpt(text, LONGEST),
            _ if text.chars().count() <= 2 * CONTEXT => continue,
            0 => format!("…{}", last_words(text)),
            _ if index == last => format!("{}…", first_words(text)),
            _ => format!("{} … {}", first_words(text), last_words(text)),
        };
    }
    let more = changes.len().saturating_sub(MOST_CHANGES);
    spans.extend((more > 0).then(|| (format!(" (and {} more)", thousands(more)), false)));
    spans
}

fn marked(spans: &[(String, bool)], side: usize, paint: Paint) -> Vec<String> {
    let mut lines = vec![Line::default()];
    for (text, is_change) in spans {
        // A change of white space alone would not show as a line break.
        let is_blank = *is_change && text.trim().is_empty();
        for (index, part) in text.split(|it| it == '\n' && !is_blank).enumerate() {
            lines.extend((index > 0).then(Line::default));
            let Some(line) = lines.last_mut() else { continue };
            let words = if is_blank { part } else { part.trim() };
            let Some((lead, trail)) =
                part.split_once(words).filter(|_| *is_change && !words.is_empty())
            else {
                line.push(part, str::to_owned);
                continue;
            };
            line.push(lead, str::to_owned);
            match side {
                0 => line.push(&format!("[-{words}-]"), |it| paint.good(it)),
                _ => line.push(&format!("{{+{words}+}}"), |it| paint.bad(it)),
            }
            line.push(trail, str::to_owned);
        }
    }
    lines.into_iter().map(|line| line.painted).collect()
}

/// A line that is painted in parts and escaped as a whole, since an escape depends on what precedes it.
#[derive(Default)]
struct Line {
    text: String,
    painted: String,
}

impl Line {
    fn push(&mut self, part: &str, paint: impl Fn(&str) -> String) {
        let done = plain(&self.text).len();
        self.text.push_str(part);
        let escaped = plain(&self.text);
        self.painted += &paint(escaped.get(done..).unwrap_or_default());
    }
}

fn labelled(label: &'static str, mut lines: Vec<String>, extent: Extent) -> Vec<Field> {
    if extent == Extent::Brief && lines.len() > MOST_LINES {
        // Blank lines go first, and then the rest share the last line.
        lines.retain(|line| !line.trim().is_empty());
        let rest = lines.split_off(lines.len().min(MOST_LINES - 1));
        lines.extend((!rest.is_empty()).then(|| rest.join(r"\n")));
    }
    std::iter::once(label).chain(std::iter::repeat(CONTINUED)).zip(lines).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const GREETING: &str =
        "Hello, and thank you for writing to us about your order, which we have now looked up.";

    fn shown(before: &str, now: &str, extent: Extent) -> Vec<String> {
        let has_unseen_change = before.strip_suffix('…').is_some_and(|it| now.starts_with(it));
        let both =
            OutputPair { labels: ["before", "now"], outputs: [before, now], has_unseen_change };
        let fields = both.fields(extent, Paint::NONE);
        fields.iter().map(|(label, text)| format!("{label}|{text}")).collect()
    }

    #[test]
    fn short_outputs_stand_as_they_are_with_a_line_for_each_line() {
        let lines = shown("find(1)\nShipped.", "", Extent::Brief);
        assert_eq!(lines, ["before|find(1)", "│|Shipped.", "now|\"\""]);
    }

    #[test]
    fn a_late_change_is_shown_with_the_words_around_it() {
        let [before, now] =
            [30, 14].map(|days| format!("{GREETING} Return it within {days} days. {GREETING}"));
        assert_eq!(
            shown(&before, &now, Extent::Brief),
            [
                "before|…looked up. Return it within [-30-] days. Hello, and thank you…",
                "now|…looked up. Return it within {+14+} days. Hello, and thank you…"
            ]
        );
        assert_eq!(
            shown(&before, &now, Extent::Whole)[1],
            format!("now|{}", now.replace("14", "{+14+}"))
        );
    }

    #[test]
    fn a_change_past_the_excerpt_shows_the_rest_and_names_the_setting() {
        let now = format!("{GREETING} It is lost.");
        let lines = shown(&excerpt(&now, 80), &now, Extent::Brief);
        assert_eq!(lines[1], "now|…order, which we have now looked up. It is lost.");
        assert!(
            lines[2].contains("after the 80 characters") && lines[2].contains("`outputs: full`")
        );
    }

    #[test]
    fn what_the_excerpt_lacks_is_not_marked_as_new() {
        let now = GREETING.replace("Hello", "Good morning");
        let lines = shown(&excerpt(GREETING, 80), &now, Extent::Whole);
        assert_eq!(
            lines[0],
            format!("before|{}", excerpt(GREETING, 80).replace("Hello", "[-Hello-]"))
        );
        assert_eq!(lines[1], format!("now|{}", GREETING.replace("Hello", "{+Good morning+}")));
    }

    #[test]
    fn text_without_spaces_is_compared_in_parts_too() {
        for (start, before, now) in
            [("{\"a\":[1,2],", "\"b\":7}", "\"b\":8}"), ("北京大学", "是7号", "是8号")]
        {
            let [before, now] = [before, now].map(|end| start.repeat(30) + end);
            let lines = shown(&before, &now, Extent::Brief);
            assert!(lines[1].starts_with("now|…") && lines[1].contains("{+8+}"), "{lines:?}");
        }
    }

    #[test]
    fn many_changes_are_counted() {
        let [before, now] = ["yes", "no"].map(|word| format!("{GREETING} {word} ").repeat(5));
        let lines = shown(&before, &now, Extent::Brief);
        assert_eq!(lines[1].matches("{+no+}").count(), 3);
        assert!(lines[1].ends_with("(and 2 more)"), "{lines:?}");
    }

    #[test]
    fn no_line_is_a_command_to_a_terminal_or_a_runner() {
        let parts = ["\n", "::", ":", "##", "[error]", "\u{1b}", " ", "é", "…", "word ", GREETING];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [before, now]: [String; 2] =
                [(); 2].map(|()| (0..9).map(|_| parts[random.usize(..parts.len())]).collect());
            let before = if random.bool() { excerpt(&before, 80) } else { before };
            let both = OutputPair::new(["", ""], [&before, &now]);
            for (_, line) in
                [Extent::Brief, Extent::Whole].map(|it| both.fields(it, Paint::NONE)).concat()
            {
                assert_eq!(plain(&line), line);
            }
        }
    }
}
