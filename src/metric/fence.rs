//! The one rule for JSON in a Markdown code fence.

use serde::de::IgnoredAny;

/// The part of `output` that is read as JSON: all of it if that parses, or else its one code block.
pub(super) fn json_in(output: &str) -> &str {
    let whole = output.trim_start_matches('\u{feff}').trim();
    let block = CodeBlock::only_in(whole);
    block.filter(|_| serde_json::from_str::<IgnoredAny>(whole).is_err()).map_or(whole, |it| it.body)
}

pub(super) struct CodeBlock<'a> {
    pub body: &'a str,
    /// There is no text around it.
    pub is_alone: bool,
}

impl<'a> CodeBlock<'a> {
    /// From the first fence to the last. With two blocks that is not JSON, as intended: either could
    /// be a draft.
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

#[cfg(test)]
mod tests {
    use crate::case::Reply;
    use crate::metric::testing::{expecting, metric};

    /// Whether `extract`, `slot_f1`, `json` and `is_json` each find the city.
    fn read_by(output: &str) -> [bool; 4] {
        [
            ("exact_match", "extract: {pointer: /city}", "Oslo"),
            ("slot_f1", "", r#"{"city": "Oslo"}"#),
            ("json", "value: {city: Oslo}", ""),
            ("is_json", "fenced: true", ""),
        ]
        .map(|(name, options, expected)| {
            let score = metric(name, options).score(&expecting(&[expected]), &Reply::new(output));
            score.unwrap().tally.parts()[0].get() > 0.0
        })
    }

    #[test]
    fn every_metric_reads_a_fence_by_the_same_rule() {
        let with_city = |form: &str| form.replace('#', r#"{"city": "Oslo"}"#);
        for alone in [
            "#",
            "```json\n#\n```",
            "````json\n#\n````\n",
            "~~~\n#\n~~~",
            "``` JSON title=\"a\"\r\n#\r\n```",
            "```json #```",
            "```json#\n```",
            "  ```\n  #\n  ```",
        ] {
            assert_eq!(read_by(&with_city(alone)), [true; 4], "{alone}");
            let in_prose = with_city(&format!("Here it is:\n{alone}\nAnything else?"));
            let has_fence = alone != "#";
            assert_eq!(read_by(&in_prose), [has_fence, has_fence, has_fence, false], "{alone}");
        }
        for unclear in ["```\n#\n```\nor\n```\n#\n```", "```json\n#", "``````", "```"] {
            assert_eq!(read_by(&with_city(unclear)), [false; 4], "{unclear}");
        }
    }

    #[test]
    fn a_fence_inside_a_string_is_text() {
        let json = r#"{"city": "Oslo", "code": "```\n{}\n``` ~~~"}"#;
        assert_eq!(read_by(json), [true; 4]);
        assert_eq!(read_by(&format!("````json\n{json}\n````")), [true; 4]);
    }
}
