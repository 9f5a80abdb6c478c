//! Texts that look like a file or reasoning, and will not do what their author thinks.

use std::path::Path;

use super::Suite;
use super::reasoning::refuse_unseen_mark;
use crate::case::{Case, Input};
use crate::document::{Node, json};
use crate::error::{Place, Problem, Problems};
use crate::text::excerpt;

const FILE: &str = "file://";

/// The keys of a target or a judge whose text a model reads.
const PROMPTS: [&str; 3] = ["prompt", "system", "content"];

/// Reports what is surely a slip in the suite that was read from `root`, and returns warnings for
/// what may be an address.
pub(super) fn check_texts(suite: &Suite, root: &Node, problems: &mut Problems) -> Vec<Problem> {
    let folder = suite.found.folder();
    let (mut checks, mut settings, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let inline = suite.case_rows.inline.iter().filter_map(|row| row.get("assert"));
    let shared = ["metrics", "assert", "extract"].into_iter().filter_map(|key| root.get(key));
    shared.chain(inline).for_each(|it| add_texts("", it, &mut checks));
    let callers = ["target", "beat", "matrix", "judge"].into_iter().filter_map(|key| root.get(key));
    callers.for_each(|it| add_texts("", it, &mut settings));

    let of_checks = checks.iter().map(|(key, node)| (!["argv", "command"].contains(key), node));
    let of_callers = settings.iter().map(|(key, node)| (PROMPTS.contains(key), node));
    for (is_only_text, node) in of_checks.chain(of_callers) {
        let Some(path) = node.as_str().and_then(relative_file) else { continue };
        let exists = folder.join(path).is_file();
        if exists && is_only_text {
            problems.push(unread(path, &node.place));
        } else if (exists || path.contains('.')) && warnings.len() < 3 {
            warnings.push(unread(path, &node.place));
        }
    }
    warnings.extend(suite.cases.iter().find_map(|case| unread_in(case, folder)));

    // Assertions are tested as they are built, since a dataset may hold them.
    for node in ["metrics", "extract"].into_iter().filter_map(|key| root.get(key)) {
        problems.keep(refuse_unseen_mark(node, root));
    }
    warnings
}

/// `file:///etc` is an address, such as a check may look for.
fn relative_file(text: &str) -> Option<&str> {
    text.strip_prefix(FILE).filter(|path| !path.starts_with('/'))
}

/// Adds each text in `node`, with the key that it stands under.
fn add_texts<'a>(key: &'a str, node: &'a Node, texts: &mut Vec<(&'a str, &'a Node)>) {
    texts.extend(node.as_str().map(|_| (key, node)));
    node.items().iter().for_each(|item| add_texts(key, item, texts));
    node.entries().iter().for_each(|entry| add_texts(&entry.key, &entry.node, texts));
}

fn unread(path: &str, place: &Place) -> Problem {
    let path = excerpt(path, 200);
    Problem::at(place, format!("`{FILE}{path}` is taken literally, and no file is read"))
        .help(format!("for the file's text, write `{{$file: {path}}}`"))
}

/// A case may well be about an address, so only a file that exists counts.
fn unread_in(case: &Case, folder: &Path) -> Option<Problem> {
    let named = |text: &str| {
        let path = relative_file(text)?;
        folder.join(path).is_file().then(|| unread(path, &case.place))
    };
    let input = &case.input.text();
    if matches!(case.input, Input::Text(_)) || !input.contains(FILE) {
        return named(input);
    }
    let (fields, mut texts) = (json::parse(input, &case.place).ok()?, Vec::new());
    add_texts("", &fields, &mut texts);
    texts.iter().find_map(|(_, field)| named(field.as_str()?))
}
