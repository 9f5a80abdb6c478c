//! Shorthand for the metrics' unit tests.

use super::{Built, Declaration, FAMILIES, Metric, ReadingOptions, split_cutoff};
use crate::case::{Case, Context, Expected, Input, Reply};
use crate::document::{Node, yaml};
use crate::error::Place;
use crate::setting::{Section, check_keys};

pub fn node(text: &str) -> Node {
    yaml::parse(text, &Place::file("suite.yaml")).unwrap()
}

/// Builds `name`, which may end in `@k`, with `options` in YAML.
pub fn try_metric(name: &str, options: &str) -> Built {
    with_repeats(name, options, 1)
}

pub fn with_repeats(name: &str, options: &str, repeats: usize) -> Built {
    let (name, k) = split_cutoff(name);
    let kind = FAMILIES.iter().copied().flatten().find(|kind| kind.name == name).unwrap();
    let options = node(options);
    check_keys(&options, kind.options)?;
    let defaults = ReadingOptions::read_keys(&node(""))?;
    let build_named = &|name: &crate::setting::Located<String>| try_metric(&name.value, "");
    (kind.build)(&Declaration {
        node: &options,
        k: k.and_then(|k| k.parse().ok()),
        defaults: &defaults,
        folder: ".".into(),
        repeats,
        is_auto: false,
        suite: &node(""),
        build_named,
        site: super::Site::Metrics { asserted: &[] },
    })
}

pub fn metric(name: &str, options: &str) -> Box<dyn Metric> {
    try_metric(name, options).unwrap()
}

pub fn expecting(answers: &[&str]) -> Case {
    let expected = Expected::new(answers.iter().map(|&answer| answer.into()).collect());
    Case {
        expected: Some(expected),
        ..Case::new("case", Input::Text("question".into()), Place::file("suite.yaml"))
    }
}

/// The score of one case, to six decimals.
pub fn score(metric: &dyn Metric, case: &Case, reply: &Reply) -> f64 {
    metric.pooling().case_score(&metric.score(case, reply).unwrap().tally).get()
}

/// The score of an output against some expected answers.
pub fn scored(name: &str, options: &str, output: &str, expected: &[&str]) -> f64 {
    score(&*metric(name, options), &expecting(expected), &Reply::new(output))
}

/// A reply that retrieves these ids, in this order.
pub fn ranked(ids: &str) -> Reply {
    Reply::default().with_contexts(ids.split_whitespace().map(Context::from_id))
}
