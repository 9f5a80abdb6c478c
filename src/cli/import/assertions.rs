//! Each type of promptfoo assertion, as the checks that all hold when it passes.

use std::collections::BTreeSet;

use super::config::{Config, each, number_at, printed};
use super::nunjucks::{self, Vars};
use super::omissions::{Omissions, Why};
use crate::dataset::promptfoo::{self, Check};
use crate::document::{Node, Scalar, Value, json};
use crate::error::Place;

pub(super) struct Translator<'a> {
    config: &'a Config,
    /// The assertions by where they are written. One that is left out for any case is not carried.
    pub seen: BTreeSet<Place>,
    pub left_out: BTreeSet<Place>,
    /// The assertions that ask a judge.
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
                let why = "each of its assertions must now hold; `any_of` needs only one";
                omissions.leave_out("a `threshold`", threshold, why);
                each.concat()
            }
        }
    }

    fn one(&mut self, assertion: &Node, vars: &Vars<'_>, omissions: &mut Omissions) -> Vec<Check> {
        let kind = assertion.text_at("type").unwrap_or_default();
        if kind == "assert-set" && number_at(assertion, "weight") != Some(0.0) {
            let members: Vec<&Node> = each(assertion.get("assert")).iter().collect();
            return self.all(&members, assertion.get("threshold"), vars, omissions);
        }
        self.seen.insert(assertion.place.clone());
        let checks = if number_at(assertion, "weight") == Some(0.0) {
            Err("with a `weight` of 0 it never fails".into())
        } else if assertion.get("transform").is_some() {
            Err("its `transform` is JavaScript; see the option `extract`".into())
        } else {
            promptfoo::checks(assertion, &|value| self.value(value, vars))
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
