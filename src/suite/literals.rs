//! Texts that look like a placeholder, a file or reasoning, and will not do what their author thinks.

use std::path::Path;

use super::assertions::has_placeholders;
use super::{Reasoning, Suite};
use crate::case::{Case, Input};
use crate::document::{Node, json};
use crate::error::{Place, Problem};
use crate::text::{excerpt, reasoning_mark};

const FILE: &str = "file://";

/// The warnings about the suite that was read from `root`.
pub(super) fn misleading_texts(suite: &Suite, root: &Node) -> Vec<Problem> {
    let folder = suite.found.folder();
    let (mut checks, mut settings) = (Vec::new(), Vec::new());
    let inline = suite.case_rows.inline.iter().filter_map(|row| row.get("assert"));
    root.get("metrics").into_iter().for_each(|it| add_texts("", it, &mut checks));
    let placeholders =
        checks.iter().filter(|(key, node)| *key == "value" && has_placeholders(node));
    let mut warnings: Vec<Problem> = placeholders.map(|(_, node)| unfilled(node)).collect();

    let others = ["assert", "extract"].into_iter().filter_map(|key| root.get(key));
    others.chain(inline).for_each(|it| add_texts("", it, &mut checks));
    let callers = ["target", "beat", "matrix", "judge"].into_iter().filter_map(|key| root.get(key));
    callers.for_each(|it| add_texts("", it, &mut settings));
    let texts =
        checks.iter().chain(&settings).filter_map(|(_, it)| Some((it.as_str()?, &it.place)));
    let files = texts.filter_map(|(text, place)| {
        // `file:///etc` is an address, such as a check may look for.
        let path = text.strip_prefix(FILE).filter(|path| !path.starts_with('/'))?;
        (path.contains('.') || folder.join(path).is_file()).then(|| unread(path, place))
    });
    warnings.extend(files.take(3));
    warnings.extend(suite.cases.iter().find_map(|case| unread_in(case, folder)));

    if suite.reasoning == Reasoning::Drop {
        // A rubric or a pattern of `extract` that names a mark is as blind to it as `contains`.
        warnings.extend(checks.iter().find_map(|(_, node)| {
            let mark = reasoning_mark(node.as_str()?)?;
            let message =
                format!("no metric sees `{mark}`, as reasoning is left out of each output");
            Some(Problem::at(&node.place, message).help("set `reasoning: keep` in the suite"))
        }));
    }
    warnings
}

/// Adds each text in `node`, with the key that it stands under. All inside a `value` counts as that.
fn add_texts<'a>(key: &'a str, node: &'a Node, texts: &mut Vec<(&'a str, &'a Node)>) {
    texts.extend(node.as_str().map(|_| (key, node)));
    node.items().iter().for_each(|item| add_texts(key, item, texts));
    for entry in node.entries() {
        add_texts(if key == "value" { key } else { &entry.key }, &entry.node, texts);
    }
}

fn unfilled(value: &Node) -> Problem {
    let text = excerpt(value.as_str().unwrap_or_default(), 60);
    let message = format!("`{text}` is taken literally, as nothing is filled in under `metrics`");
    Problem::at(&value.place, message).help(
        r"move the check to `assert`, where `{{input.field}}` is filled for each case; to look for the braces themselves, use `regex` with `\{\{`",
    )
}

fn unread(path: &str, place: &Place) -> Problem {
    let path = excerpt(path, 200);
    Problem::at(place, format!("`{FILE}{path}` is taken literally, and no file is read"))
        .help(format!("for the file's text, write `{{$file: {path}}}`"))
}

/// A case may well be about an address, so only a file that exists counts.
fn unread_in(case: &Case, folder: &Path) -> Option<Problem> {
    let named = |text: &str| {
        let path = text.strip_prefix(FILE).filter(|path| !path.starts_with('/'))?;
        folder.join(path).is_file().then(|| unread(path, &case.place))
    };
    let input = case.input.text();
    if matches!(case.input, Input::Text(_)) || !input.contains(FILE) {
        return named(input);
    }
    let (fields, mut texts) = (json::parse(input, &case.place).ok()?, Vec::new());
    add_texts("", &fields, &mut texts);
    texts.iter().find_map(|(_, field)| named(field.as_str()?))
}
