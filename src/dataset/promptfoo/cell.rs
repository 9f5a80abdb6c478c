//! A cell under `__expected`, `__expected1` and so on.

use std::sync::LazyLock;

use regex::Regex;

use super::meaning::{checks, texts};
use super::yaml::Yaml;
use crate::document::yaml::parse;
use crate::document::{Node, Value};
use crate::error::{Place, Problem};

/// promptfoo's types of assertion. A cell that starts with none of them is the expected output.
const TYPES: &str = "agent-rubric|answer-relevance|bleu|classifier|i?contains(?:-all|-any)?|\
    contains-(?:html|json|sql|xml)|context-(?:faithfulness|recall|relevance)|conversation-relevance|\
    cost|equals|factuality|finish-reason|g-eval|gleu|guardrails|is-(?:html|json|refusal|sql|xml)|\
    is-valid-[a-z-]+|javascript|latency|levenshtein|llm-rubric|meteor|model-graded-[a-z]+|moderation|\
    perplexity(?:-score)?|pi|python|regex|rouge-n|ruby|search-rubric|skill-used|similar(?::(?:cosine|dot|euclidean))?|starts-with|\
    tool-call-f1|trace-[a-z-]+|trajectory|webhook|word-count|fn|eval|grade";

/// `type(threshold): value`, of which only the type is needed.
pub(crate) fn assertion_in(cell: &str, place: &Place) -> Node {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?s)^((?:not-)?(?:{TYPES}))(?:\(([\d.]+)\))?(?::(.*))?$"))
            .expect("the pattern is valid")
    });
    let found = FORM.captures(cell);
    let part = |group| Some(found.as_ref()?.get(group)?.as_str().trim());
    let (kind, value) = match part(1) {
        None => ("equals", Some(cell)),
        Some("grade") => ("llm-rubric", part(3)),
        Some("fn" | "eval") => ("javascript", part(3)),
        Some(kind) => (kind, part(3)),
    };
    let keys = [("type", Some(kind)), ("value", value), ("threshold", part(2))];
    let given =
        keys.into_iter().filter_map(|(key, text)| Some((key, Node::text(text?, place.clone()))));
    Node::map(given, place.clone())
}

pub(crate) fn is_of_assertions(column: &str) -> bool {
    column.trim_start().starts_with("__expected")
}

/// The expected answer that `cell` states. It is an error if the cell is a check that states none.
pub(crate) fn answer_in(cell: &Node) -> Result<Node, Problem> {
    let written = cell.as_str().unwrap_or_default().trim();
    let assertion = assertion_in(written, &cell.place);
    let (kind, value) = (
        assertion.text_at("type").unwrap_or_default(),
        assertion.text_at("value").unwrap_or_default(),
    );
    let text = |text: &str| Node::text(text, cell.place.clone());
    let listed = texts(&text(value)).unwrap_or_default();
    // Alone, a word like `python` or `cost` is no assertion that promptfoo could run.
    let is_a_word = written.chars().all(char::is_alphabetic) && written != "moderation";
    match kind {
        _ if value == written || is_a_word => Ok(cell.clone()),
        "equals" | "contains" | "icontains" | "similar" if !value.is_empty() => Ok(text(value)),
        "contains-any" | "icontains-any" if !listed.is_empty() => {
            Ok(Node::list(listed.iter().map(|it| text(it)).collect(), cell.place.clone()))
        }
        _ => {
            let step = assertions_in(cell).map_or_else(
                |problem| problem.help.unwrap_or_default(),
                |_| "list `assertions` under `metrics` to check it; if this is the answer, put `equals:` before it".into(),
            );
            let message = format!("promptfoo's `{kind}` is a check, not an expected answer");
            Err(Problem::at(&cell.place, message).help(step))
        }
    }
}

/// The items of `assert` that mean what `cell` does. An empty cell has none.
pub(crate) fn assertions_in(cell: &Node) -> Result<Vec<Node>, Problem> {
    let written = cell.as_str().ok_or_else(|| cell.mismatch("an assertion as text"))?.trim();
    if written.is_empty() {
        return Ok(Vec::new());
    }
    let assertion = assertion_in(written, &cell.place);
    let refuse = |why: &str| {
        let kind = assertion.text_at("type").unwrap_or_default();
        Problem::at(&cell.place, format!("promptfoo's `{kind}` cannot be checked as it is written"))
            .help(format!("{why}; if this is the answer, put `equals:` before it"))
    };
    let as_it_is = |value: &Node| match value.as_str().unwrap_or_default() {
        text if text.starts_with("file://") || text.contains("{{") || text.contains("{%") => {
            Err("`evalgate import` reads its files and fills its variables".into())
        }
        _ => Ok(value.clone()),
    };
    let checks = checks(&assertion, &as_it_is).map_err(|why| refuse(&why))?;
    if assertion.get("threshold").is_some() && !written.contains("g-eval(") {
        return Err(refuse("the check here is a yes or a no, so remove the number in brackets"));
    }
    let read = parse(&(Yaml::from(checks).text() + "\n"), &cell.place);
    let mut list = read.map_err(|problems| refuse(problems.first_message()))?;
    list.move_to(&cell.place);
    leave_normalise_to_suite(&mut list);
    Ok(list.items().to_vec())
}

/// A cell that ignores letter case reads text as the rest of its suite does.
fn leave_normalise_to_suite(node: &mut Node) {
    match &mut node.value {
        Value::List(items) => items.iter_mut().for_each(leave_normalise_to_suite),
        Value::Map(entries) => {
            entries.retain(|it| it.key != "normalise" || it.node.as_str() != Some("squad"));
            let inner = entries.iter_mut().filter(|it| it.key != "value");
            inner.for_each(|it| leave_normalise_to_suite(&mut it.node));
        }
        _ => {}
    }
}
