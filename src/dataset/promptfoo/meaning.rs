//! Each type of promptfoo assertion, as the checks that all hold when it passes.

use regex::regex;

use super::Why;
use super::checks::{Check, LetterCase};
use super::yaml::{Map, Yaml};
use crate::document::yaml::parse_foreign;
use crate::document::{Node, Scalar, Value, json};

/// What to use for the types that have no exact counterpart.
const ADVICE: [(&str, &str); 12] = [
    ("is-refusal", "name the words of a refusal in `contains_any`, or write a `rubric`"),
    ("javascript python", "`evalgate import` runs it as a `command` check"),
    ("ruby webhook", "it is a program; write it as a `command` check"),
    (
        "is-valid-openai-tools-call is-valid-openai-function-call is-valid-function-call tool-call-f1",
        "name the calls and their arguments under `tool_calls`",
    ),
    (
        "similar",
        "its threshold is for another embedding model; see the `embedding_similarity` metric, or write a `rubric`",
    ),
    ("latency", "the nearest is the metric `latency_p95`, with a `max` in seconds"),
    ("cost", "the nearest is the metric `cost`, with your prices and a `max`"),
    ("contains-json", "the nearest is `is_json: {fenced: true}`, or `json` with a pattern"),
    (
        "context-faithfulness",
        "the nearest is the metric `faithfulness`, for a target that returns its contexts",
    ),
    ("answer-relevance", "the nearest is the metric `answer_relevance`"),
    (
        "bleu rouge-n levenshtein gleu meteor",
        "give the case an `expected`, and use a metric such as `token_f1`",
    ),
    ("select-best max-score", "a `matrix` compares its entries, and `beat` gates on a comparison"),
];

/// Reads the files and fills the variables in a `value`.
type Resolve<'a> = &'a dyn Fn(&Node) -> Result<Node, Why>;

/// `assertion` is a map with `type`, and perhaps `value` and `threshold`.
pub(crate) fn checks(assertion: &Node, resolve: Resolve<'_>) -> Result<Vec<Check>, Why> {
    let kind = assertion.text_at("type").unwrap_or_default();
    let checks = match kind.strip_prefix("not-") {
        Some(kind) => vec![Check::not_all(of_kind(kind, assertion, resolve)?)?],
        None => of_kind(kind, assertion, resolve)?,
    };
    match Yaml::from(checks.clone()).text().contains("{{") {
        true => Err("`{{` in its value would start a placeholder".into()),
        false => Ok(checks),
    }
}

fn of_kind(kind: &str, assertion: &Node, resolve: Resolve<'_>) -> Result<Vec<Check>, Why> {
    let advice = || {
        let advice = ADVICE
            .iter()
            .find(|(kinds, _)| kinds.split(' ').any(|it| kind.split(':').next() == Some(it)));
        advice.map_or("evalgate has none like it", |(_, advice)| advice).to_owned()
    };
    let value = || resolve(assertion.get("value").ok_or("it has no `value`")?);
    let text = || match value()? {
        value @ Node { value: Value::Scalar(..), .. } if !printed(&value).is_empty() => {
            Ok(printed(&value))
        }
        _ => Err("its `value` is empty, or not a text".to_owned()),
    };
    let case = if kind.starts_with("icontains") { LetterCase::Ignored } else { LetterCase::Counts };
    let check = match kind {
        "contains" | "icontains" => Check::contains(&text()?, case)?,
        "contains-any" | "icontains-any" => Check::contains_any(&texts(&value()?)?, case)?,
        "contains-all" | "icontains-all" => {
            return Check::contains_all(&texts(&value()?)?, case);
        }
        "starts-with" => Check::starts_with(&text()?)?,
        "equals" => return equals(&value()?),
        "regex" => Check::regex(&text()?)?,
        "is-json" => match assertion.get("value").map(printed).as_deref() {
            None | Some("" | "false") => Check::bare("is_json"),
            Some(_) => Check::new("json_schema", Map::of("value", &schema(value()?)?)),
        },
        "word-count" => return word_count(&value()?),
        "g-eval" => {
            let value = value()?;
            let criteria = text().or_else(|_| texts(&value).map(|each| each.join("\n")))?;
            let rubric = format!("How well the output meets these criteria:\n{}", criteria.trim());
            let least = Yaml::bare(assertion.get("threshold").map_or("0.7".into(), printed));
            let scale = vec![Yaml::bare(0), Yaml::bare(10)];
            Check::new("judge", Map::of("rubric", rubric).with("scale", scale).with("min", least))
        }
        "llm-rubric" | "model-graded-closedqa" | "factuality" | "model-graded-factuality" => {
            let start = if kind.ends_with("factuality") {
                "Does not disagree on any fact with this answer: "
            } else {
                ""
            };
            let rubric = format!("{start}{}", text()?.trim());
            Check::new("rubric", rubric)
        }
        _ => return Err(advice()),
    };
    Ok(vec![check])
}

/// A scalar as JavaScript prints it, so `1.10` is `1.1`. Anything else is JSON.
pub(crate) fn printed(node: &Node) -> String {
    match &node.value {
        Value::Null => String::new(),
        Value::Scalar(text, Scalar::Number) => {
            text.parse::<f64>().map_or(text.clone(), |it| it.to_string())
        }
        Value::Scalar(text, Scalar::Bool) => text.to_lowercase(),
        Value::Scalar(text, Scalar::Text) => text.clone(),
        Value::List(_) | Value::Map(_) => json::write(node),
    }
}

/// A list, or a text of values between commas, which may be in double quotes.
pub(crate) fn texts(value: &Node) -> Result<Vec<String>, Why> {
    let texts: Vec<String> = match value.as_str() {
        Some(text) => {
            let field = regex!(r#""((?:[^"\\]|\\.|"")*)"|([^,\s][^,]*)"#);
            let unescaped = |text: &str| {
                text.replace(r#"\""#, "\"").replace(r#""""#, "\"").replace(r"\\", r"\")
            };
            let read = |found: regex::Captures<'_>| {
                found.get(1).map_or_else(|| found[0].trim().into(), |it| unescaped(it.as_str()))
            };
            field.captures_iter(text).map(read).collect()
        }
        None => value.items().iter().map(printed).collect(),
    };
    Some(texts).filter(|texts| !texts.is_empty()).ok_or_else(|| "its `value` lists nothing".into())
}

fn equals(value: &Node) -> Result<Vec<Check>, Why> {
    match &value.value {
        Value::Scalar(text, _) if text.trim().is_empty() => {
            Ok(vec![Check::regex(&format!("^{text}$"))?])
        }
        Value::Scalar(..) => Ok(vec![Check::of_text("equals", printed(value), LetterCase::Counts)]),
        _ if json::write(value).contains("\"$") => {
            Err("a key that starts with `$` is a test in a `json` pattern".into())
        }
        _ => Ok(vec![
            Check::bare("is_json"),
            Check::new("json", Map::of("value", value).with("extra", "fail")),
        ]),
    }
}

fn schema(value: Node) -> Result<Node, Why> {
    let parsed = value.as_str().map_or(Ok(value.clone()), |text| parse_foreign(text, &value.place));
    parsed
        .ok()
        .filter(|schema| !schema.entries().is_empty())
        .ok_or_else(|| "its `value` is not a JSON Schema".into())
}

fn word_count(value: &Node) -> Result<Vec<Check>, Why> {
    let limit = |name, key| {
        Some(Check::new(
            name,
            Yaml::bare(printed(value.get(key).unwrap_or(value)).parse::<usize>().ok()?),
        ))
    };
    let least =
        limit("min_words", "min").filter(|_| value.get("min").map(printed).as_deref() != Some("0"));
    let checks: Vec<Check> = least.into_iter().chain(limit("max_words", "max")).collect();
    Some(checks)
        .filter(|checks| !checks.is_empty())
        .ok_or_else(|| "its `value` sets no limit".into())
}
