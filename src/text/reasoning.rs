//! What a model writes to itself before it answers.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::is_blank;

/// The marks that open and close a block.
const BLOCKS: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];

/// gpt-oss writes its reasoning and its answer to channels.
const ANALYSIS: &str = "<|channel|>analysis";
const FINAL: &str = "<|channel|>final";

/// `output` without its reasoning. `None` if the reasoning never ends, and nothing comes before it.
pub(crate) fn without_reasoning(output: &str) -> Option<Cow<'_, str>> {
    let mut text = Cow::from(final_channel(output)?);
    if text.contains('<') || text.contains("THINK]") || text.contains('◁') {
        for (open, close) in BLOCKS {
            if split_at_mark(&text, open).or_else(|| split_at_mark(&text, close)).is_some() {
                text = without_blocks(&text, open, close)?.into();
            }
        }
    }
    Some(text)
}

/// The first mark of reasoning that `text` holds.
pub(crate) fn reasoning_mark(text: &str) -> Option<&'static str> {
    let marks = BLOCKS.into_iter().flat_map(<[_; 2]>::from);
    marks.chain([ANALYSIS, FINAL]).find(|mark| text.contains(mark))
}

fn final_channel(output: &str) -> Option<&str> {
    if let Some((_, message)) = split_at_mark(output, FINAL) {
        let (_, message) = message.split_once("<|message|>")?;
        let ends = ["<|return|>", "<|end|>"].into_iter().filter_map(|end| message.find(end));
        return Some(message[..ends.min().unwrap_or(message.len())].trim());
    }
    // This is what is left when a server drops the special tokens.
    let bare = output.trim_start().strip_prefix("analysis");
    match bare.and_then(|rest| rest.split_once("assistantfinal")) {
        Some((_, message)) => Some(message.trim()),
        None => split_at_mark(output, ANALYSIS).is_none().then_some(output),
    }
}

fn without_blocks(text: &str, open: &str, close: &str) -> Option<String> {
    // In an output that is JSON, a mark without its partner is data.
    let is_json = serde_json::from_str::<IgnoredAny>(text).is_ok();
    // Some chat templates open the block in the prompt, so that only its end is generated.
    let mut rest = match split_at_mark(text, close) {
        Some((before, after)) if !is_json && split_at_mark(before, open).is_none() => after,
        _ => text,
    };
    let mut answer = String::new();
    while let Some((before, block)) = split_at_mark(rest, open) {
        rest = match split_at_mark(block, close) {
            Some((_, after)) => after,
            None if is_json => break,
            None if is_blank(&answer) && is_blank(before) => return None,
            None => "",
        };
        answer += before;
    }
    Some((answer + rest).trim().into())
}

/// Splits at the first `mark` that is not just named, between backticks.
fn split_at_mark<'a>(text: &'a str, mark: &str) -> Option<(&'a str, &'a str)> {
    if !text.contains(mark) {
        return None;
    }
    let mut splits =
        text.match_indices(mark).map(|(at, _)| (&text[..at], &text[at + mark.len()..]));
    let is_named = |before: &str, after: &str| {
        before.ends_with('`') && after.starts_with('`') && !after.starts_with("```")
    };
    splits.find(|(before, after)| !is_named(before, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_reasoning_is_left_out() {
        let blocks = BLOCKS.iter().flat_map(|(open, close)| {
            [
                format!("{open}Oslo?{close}Bergen"),
                format!("Oslo?\n{close}\n\nBergen\n"),
                format!("{open}Oslo?{close}Ber{open}Oslo!{close}gen{open}Oslo"),
                format!("{open}End with `{close}`. Oslo?{close}Bergen"),
            ]
        });
        let channels = [
            "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen<|return|>",
            "<|start|>assistant<|channel|>final <|constrain|>text<|message|>Bergen",
            "analysisOslo?assistantfinalBergen",
        ];
        for output in blocks.chain(channels.map(String::from)) {
            assert_eq!(without_reasoning(&output).as_deref(), Some("Bergen"), "{output}");
        }
    }

    #[test]
    fn reasoning_that_never_ends_is_no_output() {
        for output in [" <think>Oslo", "<thought>Oslo", "<|channel|>analysis<|message|>Oslo"] {
            assert_eq!(without_reasoning(output), None, "{output}");
        }
    }

    #[test]
    fn other_text_keeps_every_character() {
        for output in [
            " I think <b>so</b>.\n",
            "analysis shows that it is final",
            "Qwen ends its reasoning with `</think>`, and opens it with `<think>`.",
            r#"{"stop": "</think>", "start": "<thought>"}"#,
        ] {
            assert_eq!(without_reasoning(output).as_deref(), Some(output));
        }
    }
}
