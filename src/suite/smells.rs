//! Suites that load, and will still serve their team badly.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::split_cases::is_split;
use super::{Suite, SuiteMetric};
use crate::case::{Case, Digest};
use crate::error::Problem;
use crate::gate::{FEWEST_CHANGES, Policy};
use crate::metric::{ASSERTIONS, Role};
use crate::stats::{Fixed, binomial_at_most};
use crate::text::counted;

pub(crate) fn smells(suite: &Suite) -> Vec<Problem> {
    let gated = suite.metrics.iter().filter(|declared| declared.has_regression_test());
    let shares = gated.filter(|declared| !declared.metric.pooling().is_lower_better());
    // Where every assertion must hold, one lost case fails whatever the margin.
    let shares = shares.filter(|it| it.kind != ASSERTIONS || it.limits.min != Some(Fixed::ONE));
    let too_small = shares.filter_map(|declared| too_few_cases(suite, declared));
    let unwinnable = suite.contested().filter_map(|(_, declared)| too_few_to_win(suite, declared));
    repeated_questions(&suite.cases)
        .into_iter()
        .chain(too_small)
        .chain(unwinnable)
        .chain(unbinding(suite))
        .collect()
}

/// One warning for each metric on which some `must_pass` case could fall to 0 and pass.
fn unbinding(suite: &Suite) -> Vec<Problem> {
    let mut warnings = BTreeMap::new();
    for (index, case) in suite.cases.iter().enumerate().filter(|(_, case)| case.must_pass) {
        for SuiteMetric { name, place, metric, .. } in suite.unbinding(index) {
            let key = if metric.pooling().is_lower_better() { "max" } else { "min" };
            let message = format!(
                "`{name}` has no `{key}`, so no score on it fails the `must_pass` case `{}`",
                case.id
            );
            warnings
                .entry(name)
                .or_insert_with(|| Problem::at(place, message).help(format!("give it a `{key}`")));
        }
    }
    warnings.into_values().collect()
}

fn repeated_questions(cases: &[Case]) -> Option<Problem> {
    let mut askers: HashMap<(u128, u64), &Case> = HashMap::new();
    // Different conversations may well share a greeting or a "yes".
    let mut repeats = cases.iter().filter(|case| case.turn().is_none()).filter_map(|case| {
        let question =
            case.input.text().to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let mut stubs = Digest::default();
        case.stubs().iter().for_each(|it| it.feed(&mut stubs));
        let asked = (xxhash_rust::xxh3::xxh3_128(question.as_bytes()), stubs.finish());
        let first = *askers.entry(asked).or_insert(case);
        (first.id != case.id && (case.cluster.is_none() || case.cluster != first.cluster))
            .then_some((first, case))
            // Those have a warning of their own.
            .filter(|_| !is_split(first, case))
    });
    let (first, again) = repeats.next()?;
    let others = match repeats.count() {
        0 => String::new(),
        more => format!(", and {} repeat others", counted(more, "more case")),
    };
    let message = format!(
        "case `{}` repeats the question of `{}` at {}{others}",
        again.id, first.id, first.place
    );
    let help = "a repeat makes the gate too sure of itself; remove it, or give both one `cluster`";
    Some(Problem::at(&again.place, message).help(help))
}

fn too_few_cases(suite: &Suite, declared: &SuiteMetric) -> Option<Problem> {
    let is_of_pairs = declared.metric.role() == Role::Pair;
    let unit = if is_of_pairs { "pair" } else { "case" };
    let is_counted =
        |(case, covered): &(&Case, &bool)| **covered && !(is_of_pairs && case.is_negated_half());
    let cases = suite.cases.iter().zip(&declared.covers).filter(is_counted).count();
    // Under `auto` a case has to be lost for good, and to fail for that is no fault.
    let is_excused = suite.run.is_auto() || declared.policy.only_warns();
    if cases == 0 || is_excused || holds_after_one_loss(cases, &declared.policy) {
        return None;
    }
    let message = format!(
        "`{}` scores {}, too few for a margin of {}: one lost {unit} would be inconclusive",
        declared.name,
        counted(cases, unit),
        declared.policy.margin
    );
    const MOST_TO_ASK: usize = 100_000;
    let grow = (cases..MOST_TO_ASK).find(|&more| holds_after_one_loss(more, &declared.policy));
    let grow =
        grow.map_or(String::new(), |enough| format!("grow it to {}, ", counted(enough, unit)));
    let help = format!("{grow}widen `margin`, or set `inconclusive: warn` for it");
    Some(Problem::at(&declared.place, message).help(help))
}

fn too_few_to_win(suite: &Suite, declared: &SuiteMetric) -> Option<Problem> {
    let covered = suite.cases.iter().zip(&declared.covers).filter(|(_, covered)| **covered);
    let clusters: HashSet<_> =
        covered.map(|(case, _)| case.cluster.as_ref().ok_or(&case.id)).collect();
    (clusters.len() < FEWEST_CHANGES).then(|| {
        let message = format!(
            "`beats::{}` cannot pass: a win takes {FEWEST_CHANGES} independent cases or clusters that differ",
            declared.name
        );
        Problem::at(&declared.place, message).help("add cases, or remove `beat`")
    })
}

/// The one lost case comes up in a resample a binomial number of times.
fn holds_after_one_loss(cases: usize, policy: &Policy) -> bool {
    let tolerated = (policy.margin.0 * cases as i64 / Fixed::ONE.0) as usize;
    binomial_at_most(tolerated, cases, 1.0 / cases as f64) >= policy.confidence.get()
}
