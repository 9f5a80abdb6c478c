//! Shorthand for the metrics' unit tests.

use super::{Declaration, FAMILIES, Metric, ReadingOptions};
use crate::case::{Case, Expected, Input, Reply};
use crate::document::{Node, yaml};
use crate::error::{Place, Problems};
use crate::setting::{Section, check_keys};

pub fn node(text: &str) -> Node {
    yaml::parse(text, &Place::file("suite.yaml")).unwrap()
}

/// Builds `name`, which may end in `@k`, with `options` in YAML.
pub fn try_metric(name: &str, options: &str) -> Result<Box<dyn Metric>, Problems> {
    let (name, k) = name.split_once('@').map_or((name, None), |(name, k)| (name, k.parse().ok()));
    let kind = FAMILIES.iter().copied().flatten().find(|kind| kind.name == name).unwrap();
    let options = node(options);
    check_keys(&options, kind.options)?;
    let defaults = ReadingOptions::read_keys(&node(""))?;
    let build_named = &|name: &crate::setting::Located<String>| try_metric(&name.value, "");
    (kind.build)(&Declaration {
        node: &options,
        k,
        defaults: &defaults,
        folder: ".".into(),
        repeats: 1,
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
