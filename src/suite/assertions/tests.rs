use std::path::Path;
use std::sync::Arc;

use super::{Store, attach};
use crate::case::{Case, Input};
use crate::document::{Node, yaml};
use crate::error::{Place, Problems};
use crate::metric::ReadingOptions;
use crate::suite::metrics::{Builder, MetricList, UnknownMetrics};

#[test]
fn a_pattern_that_many_cases_share_is_compiled_once() {
    const CASES: usize = 2_000;
    const PATTERNS: usize = 50;
    let place = Place::file("suite.yaml");
    let builder = Builder {
        list: &MetricList(Vec::new()),
        own: None,
        defaults: &ReadingOptions::default(),
        regression: None,
        folder: Path::new("").into(),
        repeats: 1,
        is_auto: false,
        suite: &Node::null(&place),
        unknown: UnknownMetrics::Refused,
        asserted: &[],
    };
    let case = |number: usize| {
        let input = Input::Text(format!("order {}", number % PATTERNS).into());
        Case::new(number.to_string(), input, place.clone())
    };
    let mut cases: Vec<_> = (0..CASES).map(case).collect();
    // With a placeholder each case has an item of its own, which holds its pattern.
    let list = yaml::parse("[{regex: '^{{input}}$'}]", &place).unwrap();
    let own = (0..CASES).map(|index| (index, list.clone())).collect();

    let mut problems = Problems::default();
    let attached = attach(&builder, Store::default(), &[], own, &mut cases, 1, &mut problems);
    assert!(problems.is_empty(), "{problems}");
    let holders: Vec<_> = attached.metrics.iter().map(Arc::strong_count).collect();
    assert_eq!(holders, [1 + CASES / PATTERNS; PATTERNS]);
}
