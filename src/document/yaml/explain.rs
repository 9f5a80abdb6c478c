//! Turns libyaml's errors into messages that name the user's mistake.

use super::lines::Lines;
use super::shape::{Fault, MAX_ALIASED_TEXT, MAX_ALIASED_VALUES};
use crate::document::{too_deep, too_many};
use crate::error::Problem;

const QUOTE_IT: &str = "put the text in quotes";

pub(super) fn problem(
    error: &serde_yaml::Error,
    fault: Option<Fault>,
    lines: &mut Lines,
) -> Problem {
    let said = error.to_string();
    let source = lines.source;
    let reported = error.location().map_or(0, |at| at.index());
    let offset =
        (0..=reported.min(source.len())).rfind(|&at| source.is_char_boundary(at)).unwrap_or(0);
    let place = lines.place_at(offset);
    let (before, after) = lines.around(offset);
    match fault.or(said.starts_with("repetition limit").then_some(Fault::Aliases)) {
        Some(Fault::TooDeep) => return too_deep(&place),
        Some(Fault::NestedKey) if after.starts_with("{{{{") => return too_deep(&place),
        Some(Fault::TooMany) => return too_many(&place),
        Some(Fault::Aliases) => {
            let text = MAX_ALIASED_TEXT >> 20;
            return Problem::at(&place, "the aliases in this file expand to too much").help(format!(
                "they may add {MAX_ALIASED_VALUES} values and {text} MiB of text; keep large sets in a JSONL file"
            ));
        }
        Some(Fault::Tag) => {
            let message = "YAML reads a leading `!` as a tag, and tags are not supported";
            return Problem::at(&place, message)
                .help("if it is text, put it in quotes; to read a file, name it under `dataset`");
        }
        Some(Fault::NestedKey) if before.ends_with('{') => {
            return Problem::at(&place, "YAML reads a leading `{{` as a map inside a map")
                .help("put the template in quotes: \"{{input}}\"");
        }
        Some(Fault::NestedKey) => {
            return Problem::at(&place, "a list or a map stands where a key belongs")
                .help("put text that starts with a bracket in quotes");
        }
        None => {}
    }
    if said.starts_with("control characters")
        && let Some((at, control)) = source.char_indices().find(|&(_, it)| is_forbidden(it))
    {
        let code = u32::from(control);
        let message = format!("not valid YAML: the control character U+{code:04X}");
        return Problem::at(&lines.place_at(at), message)
            .help(format!("remove it, or write `\\u{code:04X}` between double quotes"));
    }
    // libyaml often stops some way past the fault, and names where the construct began.
    let began = beginning(&said).map_or(offset, |(line, column)| lines.offset_at(line, column));
    let (at, cause, help) = diagnose(&said, offset, began, lines);
    Problem::at(&lines.place_at(at), format!("not valid YAML: {cause}")).help(help)
}

fn is_forbidden(character: char) -> bool {
    (character.is_control() && !"\t\n\r\u{85}".contains(character))
        || matches!(character, '\u{FFFE}' | '\u{FFFF}')
}

/// The position in "…, while scanning a quoted scalar at line 3 column 9".
fn beginning(said: &str) -> Option<(usize, usize)> {
    let (_, context) = said.rsplit_once(", while ")?;
    let (line, column) = context.split_once(" at line ")?.1.split_once(" column ")?;
    Some((line.parse().ok()?, column.parse().ok()?))
}

/// The offset of the fault, its cause, and the next step.
fn diagnose<'s>(
    said: &'s str,
    at: usize,
    began: usize,
    lines: &Lines,
) -> (usize, &'s str, &'s str) {
    let says = |words: &str| said.contains(words);
    let (before, after) = lines.around(at);
    let line_start = at - before.len();
    let line = &lines.source[line_start..at + after.len()];
    let indentation = &line[..line.len() - line.trim_start().len()];
    // The line of the fault and the one before it.
    let near_start = lines.source[..line_start].trim_end().rfind('\n').map_or(0, |end| end + 1);
    let near = &lines.source[near_start..at + after.len()];
    let find = |what: &str| near.find(what).map(|found| near_start + found);

    if let Some(at) = lines.source.find("\n<<<<<<< ").map(|end| end + 1).or(find("<<<<<<< ")) {
        (at, "a merge conflict", "resolve it")
    } else if line.starts_with("```") {
        (at, "a Markdown code fence", "remove this line")
    } else if indentation.contains('\t') || after.starts_with('\t') {
        (at, "a tab in the indentation", "indent with spaces")
    } else if let Some(at) = [":\u{a0}", "-\u{a0}", "\n\u{a0}"].into_iter().find_map(find) {
        (at + 1, "a no-break space", "type an ordinary space in its place")
    } else if says("quoted scalar") && (says("end of stream") || says("document indicator")) {
        (began, "this quote is never closed", "close it")
    } else if says("escape") || says("hexdecimal") {
        (at, "an unknown escape", "use single quotes, between which a backslash is plain text")
    } else if says("unknown anchor") || says("scanning an alias") {
        let help = "if it is text, put it in quotes";
        (began, "a leading `*` is an alias, and no anchor has this name", help)
    } else if says("could not find expected ':'") {
        let help = "put a colon and a space after the key, or indent text that goes on from the line above";
        (began, "this is not `key: value`", help)
    } else if says("mapping values are not allowed") && before.contains(": ") {
        (at, "`: ` inside text", QUOTE_IT)
    } else if says("mapping values are not allowed") {
        let help = "line it up with its neighbours, and check that the line above has a space after its colon";
        (at, "a key inside the value of the line above", help)
    } else if says("sequence entries are not allowed") {
        let help = "start the list on the next line; if it is text, put it in quotes";
        (at, "a `-` that starts a list on the line of a key", help)
    } else if says("cannot start any token") || says("scanning an anchor") || says("scanning a tag")
    {
        (began, "text cannot start with this character", QUOTE_IT)
    } else if says("scanning a block scalar") && says("comment or line break") {
        let help = "start the text on the next line, or put it in quotes";
        (began, "a leading `>` or `|` starts a block of lines", help)
    } else if says("flow") && began >= line_start && !after.is_empty() {
        let help = "close the bracket, or put text that holds any of `?[]{},` in quotes";
        (at, "this cannot stand between brackets", help)
    } else if says("flow") {
        let help = "close it, or put text that starts with a bracket in quotes";
        (began, "this bracket is never closed", help)
    } else if before.trim_end().ends_with(['"', '\'', ']', '}']) {
        let help = "put the whole text in quotes, of the other kind if it holds some";
        (at, "text goes on after a closing quote or bracket", help)
    } else if says("expected key") || says("expected '-'") || says("<document start>") {
        let help = "check the indentation, and that quotes above are closed";
        (at, "this does not line up with the lines above", help)
    } else {
        let cause = said.split(" at line ").next().unwrap_or(said);
        (at, cause, "check the indentation, and quote text that starts with punctuation")
    }
}
