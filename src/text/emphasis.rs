//! Markdown's marks of emphasis and code, which a reader does not see.

use super::chars;

const MARKS: [char; 3] = ['*', '_', '`'];

/// Removes those marks, if `text` has any. `2*3`, `snake_case`, a bullet and a code fence stay as they
/// are.
pub(super) fn without_emphasis(text: &str) -> Option<String> {
    // Emphasis needs a mark at either end.
    let is_paired = |mark: &char| {
        text.split_once(*mark)
            .is_some_and(|(_, rest)| rest.trim_start_matches(*mark).contains(*mark))
    };
    let marks: Vec<char> = MARKS.into_iter().filter(is_paired).collect();
    if marks.is_empty() {
        return None;
    }
    let (mut kept, mut at) = (String::with_capacity(text.len()), 0);
    while let Some(start) = text[at..].find(marks.as_slice()).map(|offset| at + offset) {
        let mark = char::from(text.as_bytes()[start]);
        let end = text.len() - text[start..].trim_start_matches(mark).len();
        let sides = [chars::last(&text[..start]), chars::first(&text[end..])];
        let is_between = |class: fn(char) -> bool| sides.iter().all(|it| class(it.unwrap_or(' ')));
        let is_text = is_between(char::is_whitespace)
            || is_between(char::is_numeric)
            || match mark {
                '`' => end - start >= 3,
                '_' => is_between(chars::is_in_word),
                _ => end - start == 1 && is_between(|c| c.is_ascii_alphanumeric()),
            };
        kept += &text[at..if is_text { end } else { start }];
        at = end;
    }
    kept += &text[at..];
    (kept.len() < text.len()).then_some(kept)
}
