//! What a model writes to itself before it answers.

use serde::de::IgnoredAny;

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
const TURN: &str = "<|start|>assistant";

/// `output` without its reasoning, which can only come first. `None` if the reasoning never ends.
pub(crate) fn without_reasoning(output: &str) -> Option<&str> {
    let mut rest = final_channel(output)?;
    if !may_have_mark(rest) {
        return Some(rest);
    }
    if opened_block(rest).is_none() {
        rest = after_lone_closing_mark(rest).unwrap_or(rest);
    }
    while let Some((block, close)) = opened_block(rest) {
        rest = split_at_mark(block, close)?.1.trim();
    }
    Some(rest)
}

pub(crate) fn reasoning_mark(text: &str) -> Option<&'static str> {
    let text = Some(text).filter(|it| may_have_mark(it))?;
    let marks = BLOCKS.into_iter().flat_map(<[_; 2]>::from);
    marks.chain([ANALYSIS, FINAL]).find(|mark| text.contains(mark))
}

/// A quick test that most texts fail.
fn may_have_mark(text: &str) -> bool {
    text.contains('<') || text.contains("THINK]") || text.contains('◁')
}

fn final_channel(output: &str) -> Option<&str> {
    let start = output.trim_start();
    let first_channel = start.strip_prefix(TURN).unwrap_or(start);
    let is_in_channels = first_channel.starts_with(ANALYSIS) || first_channel.starts_with(FINAL);
    // A template may open the first channel in the prompt. The last then starts a turn of its own.
    let last = split_at_mark(output, FINAL).filter(|it| is_in_channels || it.0.ends_with(TURN));
    if let Some((_, message)) = last {
        let (_, message) = message.split_once("<|message|>")?;
        let ends = ["<|return|>", "<|end|>"].into_iter().filter_map(|end| message.find(end));
        return Some(message[..ends.min().unwrap_or(message.len())].trim());
    }
    // This is what is left when a server drops the special tokens.
    match start.strip_prefix("analysis").and_then(|rest| rest.split_once("assistantfinal")) {
        Some((_, message)) => Some(message.trim()),
        None => (!is_in_channels).then_some(output),
    }
}

/// What follows the opening mark that `text` starts with, and the mark that closes it.
fn opened_block(text: &str) -> Option<(&str, &'static str)> {
    BLOCKS
        .into_iter()
        .find_map(|(open, close)| Some((text.trim_start().strip_prefix(open)?, close)))
}

/// Some chat templates open the block in the prompt, so that only its end is generated.
fn after_lone_closing_mark(text: &str) -> Option<&str> {
    let after = BLOCKS.into_iter().find_map(|(open, close)| {
        let (before, after) = split_at_mark(text, close)?;
        split_at_mark(before, open).is_none().then_some(after.trim())
    })?;
    // In an output that is JSON, the mark is data.
    serde_json::from_str::<IgnoredAny>(text).is_err().then_some(after)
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
                format!(" {open}Oslo?{close}\n{open}Oslo!{close}Bergen"),
                format!("{open}End with `{close}`. Oslo?{close}Bergen"),
            ]
        });
        let channels = [
            "<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen<|return|>",
            "<|start|>assistant<|channel|>final <|constrain|>text<|message|>Bergen",
            "Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen",
            "analysisOslo?assistantfinalBergen",
        ];
        for output in blocks.chain(channels.map(String::from)) {
            assert_eq!(without_reasoning(&output), Some("Bergen"), "{output}");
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
            "Wrap it in a <think> tag, then answer Oslo.",
            "Use <think>hunter2</think> so.",
            "It opens with [THINK] and <thought>a</thought>, or with <|channel|>analysis.",
            "The answer follows <|channel|>final<|message|> there.",
            "analysis shows that it is final",
            "Qwen ends its reasoning with `</think>`, and opens it with `<think>`.",
            r#"{"stop": "</think>", "start": "<thought>"}"#,
        ] {
            assert_eq!(without_reasoning(output), Some(output));
        }
    }
}
