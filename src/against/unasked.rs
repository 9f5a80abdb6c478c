//! Finds how a branch's committed baseline is weaker than the ref's, without calling the target.

use std::sync::Arc;

use super::baseline::{RefBaseline, Rescored, Weakened};
use super::cases::{EarlierCase, RefCases};
use super::ways::Ways;
use crate::baseline::{Outputs, Row, Scores};
use crate::case::{Case, Part, Reply};
use crate::metric::{Role, Scheduling};
use crate::order::Order;
use crate::outcome::Opponent;
use crate::suite::{SnapshotRule, Suite, SuiteMetric};

pub(super) fn weakened(
    suite: &Suite,
    committed: &Scores,
    of_ref: &RefBaseline,
    cases: &RefCases,
) -> Weakened {
    let gated = suite.metrics.iter().filter(|declared| declared.is_gated);
    let policies: Vec<_> = gated.map(|declared| (&*declared.name, declared.policy)).collect();
    let rescored = Rescored { now: None, on_ref: &rescored(suite, committed, cases) };
    let rule = suite.snapshot.unwrap_or(SnapshotRule::Gate);
    let weakened = of_ref.weakened_by(committed, rescored, &policies, rule);
    of_ref.with_regressed_slices(weakened, suite, committed, rescored)
}

/// The cases that expect something else now, where only a run could tell whether that hides a loss.
/// Their assertions are compared as rules.
pub(super) fn unchecked(suite: &Suite, committed: &Scores, cases: &RefCases) -> Vec<String> {
    let on_ref = rescored(suite, committed, cases);
    let is_unchecked = |&(&position, earlier): &(&usize, &EarlierCase)| {
        let (before, now) = (&earlier.case, &suite.cases[position]);
        let mut with_same_assertions = now.clone();
        Arc::make_mut(with_same_assertions.details.get_or_insert_default()).assertions =
            before.assertions().into();
        let only_asserts_more = before.assertions() != now.assertions()
            && before.fingerprint() == with_same_assertions.fingerprint()
            && before.metadata() == now.metadata();
        let is_known =
            |metric: usize| on_ref.row(&now.id).is_some_and(|row| row.tallies[metric].is_some());
        !only_asserts_more
            && earlier.covers.iter().enumerate().any(|(metric, &it)| it && !is_known(metric))
    };
    let ids = cases.edited.iter().filter(is_unchecked).map(|(&case, _)| &suite.cases[case].id);
    let what =
        "with other expectations, which only a run with `--live` (EVALGATE_LIVE=1) can check";
    let mut ways = Ways::default();
    ways.list("case", what, ids);
    ways.0
}

/// The cases with another committed output, where only the judge of a `preference` could tell a loss.
pub(super) fn unjudged(
    suite: &Suite,
    committed: &Scores,
    opponent: Option<&(Opponent, Scores)>,
) -> Vec<String> {
    let Some((_, theirs)) = opponent.filter(|it| it.0.entry.is_none()) else { return Vec::new() };
    let has_changed = |&(position, case): &(usize, &Case)| {
        let [before, now] = [theirs, committed].map(|it| Some(&it.row(&case.id)?.output));
        suite.preferences().any(|(_, it)| it.is_gated && it.covers[position])
            && before.zip(now).is_some_and(|(it, now)| it.style == Outputs::Full && it != now)
    };
    let ids = suite.cases.iter().enumerate().filter(has_changed).map(|(_, case)| &case.id);
    let what = "with another output, which only a run with `--live` (EVALGATE_LIVE=1) can judge";
    let mut ways = Ways::default();
    ways.list("case", what, ids);
    ways.0
}

/// Lists all that the ref would have blocked, and how far the committed baseline moves each value.
pub(super) fn waived(
    suite: &Suite,
    of_ref: Option<&RefBaseline>,
    cases: &RefCases,
    loosened: Vec<String>,
) -> Vec<String> {
    let committed = suite.baseline();
    let Some(of_ref) = of_ref else { return loosened };
    let Some(committed) = committed.scores() else {
        return [loosened, vec!["its baseline is gone, or cannot be used".into()]].concat();
    };
    let rescored = Rescored { now: None, on_ref: &rescored(suite, committed, cases) };
    let mut ways =
        Ways(of_ref.weakened_by(committed, rescored, &[], SnapshotRule::Gate).after(loosened));
    let edited = cases.edited.keys().map(|&case| &suite.cases[case].id);
    ways.list("case", "with other expectations", edited);
    [ways.0, of_ref.moves_to(committed, rescored)].concat()
}

/// The edited cases, as the ref's version of each scores the output that `committed` keeps. That takes
/// the whole output of the only reply, and a metric that reads nothing else and calls nothing.
fn rescored(suite: &Suite, committed: &Scores, cases: &RefCases) -> Scores {
    let mut rows = Vec::new();
    for (&position, earlier) in &cases.edited {
        let row = committed
            .row(&suite.cases[position].id)
            .filter(|row| row.replies.is_empty() && !row.errored);
        let Some((row, output)) = row.and_then(|row| Some((row, row.output.whole()?))) else {
            continue;
        };
        let tally = |(SuiteMetric { metric, .. }, &is_covered): (&SuiteMetric, &bool)| {
            let is_free = !suite.reads_tool_calls
                && metric.scheduling() == Scheduling::Pure
                && matches!(metric.role(), Role::Answer | Role::Reads(Part::Output));
            let score =
                (is_covered && is_free).then(|| metric.score(&earlier.case, &Reply::new(output)));
            Some(score?.ok()?.tally)
        };
        let tallies = suite.metrics.iter().zip(&earlier.covers).map(tally).collect();
        rows.push(Row { id: row.id.clone(), tallies, ..Row::default() });
    }
    rows.order_by(|a, b| a.id.cmp(&b.id));
    Scores { columns: suite.metrics.iter().map(SuiteMetric::column).collect(), rows }
}
