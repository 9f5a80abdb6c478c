//! Each type of promptfoo assertion, as the checks that all hold when it passes.

use std::collections::BTreeSet;

use regex::regex;

use super::config::{Config, each, number_at, printed};
use super::nunjucks::{self, Vars};
use super::omissions::{Omissions, Why};
use super::program::Adapter;
use super::provider::providers;
use super::script;
use super::targets::Output;
use crate::dataset::promptfoo::yaml::Map;
use crate::dataset::promptfoo::{self, Check};
use crate::document::{Node, Scalar, Value, json};
use crate::error::Place;

pub(super) struct Translator<'a> {
    config: &'a Config,
    outputs: BTreeSet<Output>,
    has_code: bool,
    /// The assertions by where they are written. One that is left out for any case is not carried.
    pub seen: BTreeSet<Place>,
    pub left_out: BTreeSet<Place>,
    /// The assertions that ask a judge.
    pub judged: Vec<Node>,
    /// The milliseconds of each `latency`, for each case that has it.
    pub latencies: Vec<(f64, Node)>,
    pub adapters: BTreeSet<Adapter>,
}

/// What a test gives to its assertions.
pub(super) struct Scope<'a> {
    pub vars: &'a Vars<'a>,
    pub transform: Option<&'a str>,
}

impl<'a> Translator<'a> {
    pub fn new(config: &'a Config, outputs: BTreeSet<Output>, has_code: bool) -> Self {
        let (seen, left_out, judged, latencies, adapters) = Default::default();
        Self { config, outputs, has_code, seen, left_out, judged, latencies, adapters }
    }

    /// A `threshold` is the share of the assertions' weight that must pass.
    pub fn all(
        &mut self,
        assertions: &[&Node],
        threshold: Option<&Node>,
        scope: &Scope<'_>,
        omissions: &mut Omissions,
    ) -> Vec<Check> {
        let each: Vec<Vec<Check>> =
            assertions.iter().map(|it| self.one(it, scope, omissions)).collect();
        let Some(threshold) = threshold else { return each.concat() };
        let weights = assertions
            .iter()
            .map(|it| number_at(it, "weight").unwrap_or(1.0))
            .filter(|it| *it > 0.0);
        let lightest = weights.clone().fold(f64::INFINITY, f64::min) / weights.sum::<f64>();
        // promptfoo then averages scores, and these have more than two.
        let is_graded = |it: &&Node| {
            let kind = it.text_at("type").unwrap_or_default();
            script::language(kind).is_some() || kind.ends_with("g-eval")
        };
        let share = printed(threshold).parse::<f64>().ok();
        match share.filter(|_| !assertions.iter().any(is_graded)) {
            Some(share) if share > 1.0 - lightest + 1e-9 && share <= 1.0 => each.concat(),
            Some(share)
                if share > 0.0 && share <= lightest && each.iter().all(|it| it.len() == 1) =>
            {
                Check::any_of(each.concat()).into_iter().collect()
            }
            _ => {
                let why = "each of its assertions must now hold; `any_of` needs only one";
                omissions.leave_out("a `threshold`", threshold, why);
                each.concat()
            }
        }
    }

    fn one(
        &mut self,
        assertion: &Node,
        scope: &Scope<'_>,
        omissions: &mut Omissions,
    ) -> Vec<Check> {
        let kind = assertion.text_at("type").unwrap_or_default();
        if kind == "assert-set" && number_at(assertion, "weight") != Some(0.0) {
            let members: Vec<&Node> = each(assertion.get("assert")).iter().collect();
            return self.all(&members, assertion.get("threshold"), scope, omissions);
        }
        self.seen.insert(assertion.place.clone());
        let checks = if number_at(assertion, "weight") == Some(0.0) {
            Err("with a `weight` of 0 it never fails".into())
        } else if let ("latency", Some(most)) = (kind, number_at(assertion, "threshold")) {
            self.latencies.push((most, assertion.clone()));
            Ok(Vec::new())
        } else if kind == "is-valid-openai-function-call" && lacks_functions(self.config) {
            self.checks(&without_functions(&assertion.place, omissions), scope, omissions)
        } else {
            self.checks(assertion, scope, omissions)
        };
        if checks.as_ref().is_ok_and(|checks| checks.iter().any(Check::asks_a_judge)) {
            self.judged.push(assertion.clone());
        }
        if let Some(threshold) =
            assertion.get("threshold").filter(|_| checks.is_ok() && kind.ends_with("llm-rubric"))
        {
            let why = "the judge now says yes or no";
            omissions.leave_out("a rubric's `threshold`", threshold, why);
        }
        checks.unwrap_or_else(|why| {
            self.left_out.insert(assertion.place.clone());
            omissions.leave_out(&format!("the assertion `{kind}`"), assertion, &why);
            Vec::new()
        })
    }

    /// evalgate's own checks where they give promptfoo's verdict, and otherwise an adapter.
    fn checks(
        &mut self,
        assertion: &Node,
        Scope { vars, transform }: &Scope<'_>,
        omissions: &mut Omissions,
    ) -> Result<Vec<Check>, Why> {
        let kind = assertion.text_at("type").unwrap_or_default();
        let transforms =
            Vec::from_iter(transform.iter().copied().chain(script::transform(assertion)));
        let output = self.outputs.last().copied().unwrap_or(Output::Text);
        let own = promptfoo::checks(assertion, &|value| self.value(value, vars));
        let (is_code, is_of_text) =
            (script::language(kind).is_some(), script::is_of_text(assertion));
        let sees_the_text =
            output == Output::Text || (output == Output::Json && kind.ends_with("is-json"));
        let is_foreign_regex = kind.ends_with("regex") && own.is_err();
        if !(is_code
            || is_of_text && (is_foreign_regex || !sees_the_text || !transforms.is_empty()))
        {
            let checks = own?.into_iter().map(|check| self.placed(check, &transforms, output));
            return checks.collect();
        }
        let none = Node::null(&assertion.place);
        let value = match assertion.get("value").unwrap_or(&none) {
            file if is_code && printed(file).starts_with("file://") => file.clone(),
            written => self.value(written, vars)?,
        };
        let is_json = self.outputs.contains(&Output::Json);
        let (adapter, check) = script::check(assertion, &value, &transforms, is_json, self.config)?;
        self.adapters.insert(adapter);
        if output == Output::OtherCalls {
            let what =
                "the form of tool calls: this check gets them in OpenAI's chat completions format";
            omissions.list(&assertion.place, what.into());
        } else if is_json && self.outputs.len() > 1 {
            let what = "parsing JSON for only some providers: this check parses the output of every provider";
            omissions.list(&assertion.place, what.into());
        }
        Ok(vec![check])
    }

    /// One of evalgate's own checks, set to read what promptfoo's does.
    fn placed(&self, mut check: Check, transforms: &[&str], output: Output) -> Result<Check, Why> {
        const TOO_MUCH: &str = "its `transform` does more than take a field; see `extract`";
        if output >= Output::Calls && !check.asks_a_judge() {
            return Err("promptfoo checks tool calls as JSON; name them under `tool_calls`".into());
        } else if check.asks_a_judge() && self.has_code {
            // An adapter's reply has a context that is meant for the other checks.
            check = check.with("show", vec!["input"]).ok_or(TOO_MUCH)?;
        }
        let pointer = |code: &&str| {
            let inner = regex!(r"^JSON\.stringify\((.*)\)$").replace(code.trim(), "$1");
            script::pointer(&inner.replacen("JSON.parse(output)", "output", 1), "output")
        };
        match transforms.iter().map(pointer).collect::<Option<String>>().ok_or(TOO_MUCH)? {
            pointer if pointer.is_empty() => Ok(check),
            pointer => Ok(check.with("extract", Map::of("pointer", pointer)).ok_or(TOO_MUCH)?),
        }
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

/// Whether every provider is OpenAI's, and none has the `functions` that `tools` replaced.
fn lacks_functions(config: &Config) -> bool {
    let mut all = providers(config, &mut Omissions::default()).into_iter();
    all.all(|it| it.id.starts_with("openai:") && it.settings.get("functions").is_none())
}

/// promptfoo looks for the called function among `functions` and never among `tools`, so no reply is valid.
fn without_functions(place: &Place, omissions: &mut Omissions) -> Node {
    const WHY: &str = "no reply is a valid function call, as in promptfoo, since the provider has no `functions`; check `tool_calls` instead";
    omissions.note(place, WHY);
    let grade = format!("({{pass: false, score: 0, reason: '{WHY}'}})");
    let text = |text: &str| Node::text(text, place.clone());
    Node::map([("type", text("javascript")), ("value", text(&grade))], place.clone())
}

/// Whether it is the same for every case.
pub(super) fn is_constant(assertion: &Node) -> bool {
    let text = json::write(assertion);
    !text.contains("{{") && !text.contains("{%")
}
