//! Each type of promptfoo assertion, as the checks that all hold when it passes.

use std::collections::BTreeSet;

use super::checks::{Check, LetterCase};
use super::config::{Config, each, number_at, printed, text_at};
use super::javascript;
use super::nunjucks::{self, Vars};
use super::omissions::{Omissions, Why};
use super::yaml::{Map, Yaml};
use crate::document::{Node, Scalar, Value, json, yaml};
use crate::error::Place;

/// What to use for the types that have no exact counterpart.
const ADVICE: [(&str, &str); 10] = [
    ("is-refusal", "name the words of a refusal in `contains_any`, or write a `rubric`"),
    (
        "javascript python ruby webhook",
        "it is a program; write it as a `regex`, a `json` pattern or a `command` metric",
    ),
    (
        "similar",
        "its threshold is for another embedding model; see the `similarity` metric, or write a `rubric`",
    ),
    ("latency", "the nearest is the metric `latency_p95`, with a `max` in seconds"),
    ("cost", "the nearest is the metric `cost`, with your prices and a `max`"),
    ("contains-json", "the nearest is `is_json: {fenced: true}`, or `json` with a pattern"),
    (
        "context-faithfulness",
        "the nearest is the metric `faithfulness`, for a target that returns its contexts",
    ),
    ("answer-relevance g-eval", "the nearest is a `rubric`, which is a yes or a no"),
    (
        "bleu rouge-n levenshtein gleu meteor",
        "give the case an `expected`, and use a metric such as `token_f1`",
    ),
    ("select-best max-score", "a `matrix` compares its entries, and `beat` gates on a comparison"),
];

pub(super) struct Translator<'a> {
    config: &'a Config,
    /// The assertions by where they are written. One that is left out for any case is not carried.
    pub seen: BTreeSet<Place>,
    pub left_out: BTreeSet<Place>,
    /// Those that ask a judge.
    pub judged: Vec<Node>,
}

impl<'a> Translator<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, seen: BTreeSet::new(), left_out: BTreeSet::new(), judged: Vec::new() }
    }

    /// A `threshold` is the share of the assertions' weight that must pass.
    pub fn all(
        &mut self,
        assertions: &[&Node],
        threshold: Option<&Node>,
        vars: &Vars<'_>,
        omissions: &mut Omissions,
    ) -> Vec<Check> {
        let each: Vec<Vec<Check>> =
            assertions.iter().map(|it| self.one(it, vars, omissions)).collect();
        let Some(threshold) = threshold else { return each.concat() };
        let weights = assertions
            .iter()
            .map(|it| number_at(it, "weight").unwrap_or(1.0))
            .filter(|it| *it > 0.0);
        let lightest = weights.clone().fold(f64::INFINITY, f64::min) / weights.sum::<f64>();
        match printed(threshold).parse::<f64>() {
            Ok(share) if share > 1.0 - lightest + 1e-9 && share <= 1.0 => each.concat(),
            Ok(share)
                if share > 0.0 && share <= lightest && each.iter().all(|it| it.len() == 1) =>
            {
                Check::any_of(each.concat()).into_iter().collect()
            }
            _ => {
                omissions.leave_out(
                    "a `threshold`",
                    threshold,
                    "each of its assertions must now hold; `any_of` needs only one",
                );
                each.concat()
            }
        }
    }

    fn one(&mut self, assertion: &Node, vars: &Vars<'_>, omissions: &mut Omissions) -> Vec<Check> {
        let kind = text_at(assertion, "type").unwrap_or_default();
        if kind == "assert-set" && number_at(assertion, "weight") != Some(0.0) {
            let members: Vec<&Node> = each(assertion.get("assert")).iter().collect();
            return self.all(&members, assertion.get("threshold"), vars, omissions);
        }
        self.seen.insert(assertion.place.clone());
        let checks = match kind.strip_prefix("not-") {
            Some(kind) => {
                self.checks(kind, assertion, vars).and_then(Check::not_all).map(|it| vec![it])
            }
            None => self.checks(kind, assertion, vars),
        };
        let checks =
            checks.and_then(|checks| match Yaml::from(checks.clone()).text().contains("{{") {
                true => Err("`{{` in its value would start a placeholder".into()),
                false => Ok(checks),
            });
        if let Some(threshold) =
            assertion.get("threshold").filter(|_| checks.is_ok() && kind.ends_with("llm-rubric"))
        {
            omissions.leave_out(
                "a rubric's `threshold`",
                threshold,
                "the judge now says yes or no",
            );
        }
        checks.unwrap_or_else(|why| {
            self.left_out.insert(assertion.place.clone());
            omissions.leave_out(&format!("the assertion `{kind}`"), assertion, &why);
            Vec::new()
        })
    }

    fn checks(&mut self, kind: &str, assertion: &Node, vars: &Vars<'_>) -> Result<Vec<Check>, Why> {
        if number_at(assertion, "weight") == Some(0.0) {
            return Err("with a `weight` of 0 it never fails".into());
        } else if assertion.get("transform").is_some() {
            return Err("its `transform` is JavaScript; see the option `extract`".into());
        }
        let advice = || {
            let advice = ADVICE
                .iter()
                .find(|(kinds, _)| kinds.split(' ').any(|it| kind.split(':').next() == Some(it)));
            advice.map_or("evalgate has none like it", |(_, advice)| advice).to_owned()
        };
        let value = || self.value(assertion.get("value").ok_or("it has no `value`")?, vars);
        let text = || match value()? {
            value @ Node { value: Value::Scalar(..), .. } if !printed(&value).is_empty() => {
                Ok(printed(&value))
            }
            _ => Err("its `value` is empty, or not a text".to_owned()),
        };
        let case =
            if kind.starts_with("icontains") { LetterCase::Ignored } else { LetterCase::Counts };
        let check = match kind {
            "contains" | "icontains" => Check::contains(&text()?, case)?,
            "contains-any" | "icontains-any" => Check::contains_any(&texts(&value()?)?, case)?,
            "contains-all" | "icontains-all" => {
                return Check::contains_all(&texts(&value()?)?, case);
            }
            "starts-with" => Check::of_text("starts_with", text()?, case),
            "equals" => return equals(&value()?),
            "regex" => Check::regex(&text()?, "")?,
            "is-json" => match assertion.get("value").map(printed).as_deref() {
                None | Some("" | "false") => Check::bare("is_json"),
                Some(_) => Check::new("json_schema", Map::of("value", &schema(value()?)?)),
            },
            "word-count" => return word_count(&value()?),
            "javascript" if assertion.get("threshold").is_none() => {
                return text().ok().and_then(|code| javascript::checks(&code)).ok_or_else(advice);
            }
            "llm-rubric" | "model-graded-closedqa" | "factuality" | "model-graded-factuality" => {
                let start = if kind.ends_with("factuality") {
                    "Does not disagree on any fact with this answer: "
                } else {
                    ""
                };
                let rubric = format!("{start}{}", text()?.trim());
                self.judged.push(assertion.clone());
                Check::new("rubric", rubric)
            }
            _ => return Err(advice()),
        };
        Ok(vec![check])
    }

    /// promptfoo reads files and fills variables in a text or a list of texts, and nowhere deeper.
    fn value(&self, written: &Node, vars: &Vars<'_>) -> Result<Node, Why> {
        let place = written.place.clone();
        match &written.value {
            Value::Scalar(text, _) if text.starts_with("file://") => self.config.followed(written),
            Value::Scalar(text, Scalar::Text) => {
                Ok(Node::text(nunjucks::render(&nunjucks::parse(text)?, vars)?, place))
            }
            Value::List(items) => Ok(Node::list(
                items.iter().map(|it| self.value(it, vars)).collect::<Result<_, _>>()?,
                place,
            )),
            _ => Ok(written.clone()),
        }
    }
}

/// Whether it is the same for every case.
pub(super) fn is_constant(assertion: &Node) -> bool {
    let text = json::write(assertion);
    !text.contains("{{") && !text.contains("{%")
}

/// A list, or a text of values between commas, which may be in double quotes.
fn texts(value: &Node) -> Result<Vec<String>, Why> {
    let texts: Vec<String> = match value.as_str() {
        Some(text) => {
            let field = regex::Regex::new(r#""((?:[^"\\]|\\.|"")*)"|([^,\s][^,]*)"#)
                .expect("the pattern is valid");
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
            Ok(vec![Check::regex(&format!("^{text}$"), "")?])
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
    let parsed = value.as_str().map_or(Ok(value.clone()), |text| yaml::parse(text, &value.place));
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
    let least = limit("min_words", "min").filter(|_| number_at(value, "min") != Some(0.0));
    let checks: Vec<Check> = least.into_iter().chain(limit("max_words", "max")).collect();
    Some(checks)
        .filter(|checks| !checks.is_empty())
        .ok_or_else(|| "its `value` sets no limit".into())
}
