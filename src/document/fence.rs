//! The one rule for JSON in a Markdown code fence.

use serde::de::IgnoredAny;

/// The part of `output` that is read as JSON: all of it if that parses, or else its one code block.
pub(crate) fn json_in(output: &str) -> &str {
    let whole = output.trim_start_matches('\u{feff}').trim();
    let block = CodeBlock::only_in(whole);
    block.filter(|_| serde_json::from_str::<IgnoredAny>(whole).is_err()).map_or(whole, |it| it.body)
}

pub(crate) struct CodeBlock<'a> {
    pub body: &'a str,
    /// There is no text around it.
    pub is_alone: bool,
}

impl<'a> CodeBlock<'a> {
    /// Takes all from the first fence to the last. With two blocks that is not JSON, as intended:
    /// either could be a draft.
    pub fn only_in(output: &'a str) -> Option<Self> {
        let opening = |fence| Some((output.find(fence)?, fence));
        let (start, fence) = ["```", "~~~"].into_iter().filter_map(opening).min()?;
        let mark = char::from(fence.as_bytes()[0]);
        let (block, after) = output[start..].trim_start_matches(mark).rsplit_once(fence)?;
        let is_alone = output[..start].trim().is_empty() && after.trim().is_empty();
        Some(Self { body: without_language(block.trim_end_matches(mark)).trim(), is_alone })
    }
}

/// The opening line names a language, as in `json title="a"`, unless the JSON starts on it.
fn without_language(block: &str) -> &str {
    let block = block.trim_start_matches([' ', '\t']);
    if !block.starts_with(|it: char| it.is_ascii_alphabetic()) {
        return block;
    }
    let rest = block.trim_start_matches(|it: char| it.is_ascii_alphanumeric());
    match rest.split_once('\n') {
        Some((line, body)) if !line.trim_start().starts_with(['{', '[', '"']) => body,
        // The word is all there is, like `true`.
        _ if rest.trim().is_empty() => block,
        _ => rest,
    }
}
