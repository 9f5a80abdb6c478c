//! What the baseline that a branch has committed gives up, found without a call.

use super::baseline::{RefBaseline, Rescored, Weakened};
use super::cases::RefCases;
use super::ways::Ways;
use crate::baseline::{Row, Scores};
use crate::case::{Part, Reply};
use crate::metric::{Role, Scheduling};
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
    of_ref.weakened_by(committed, rescored, &policies, suite.snapshot.unwrap_or(SnapshotRule::Gate))
}

/// All that the ref would have stopped, and how far each value moves with the committed baseline.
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
    ways.list(
        "case",
        "with other expectations",
        cases.edited.keys().map(|&case| &suite.cases[case].id),
    );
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
            Some(
                (is_covered && is_free)
                    .then(|| metric.score(&earlier.case, &Reply::new(output)))?
                    .ok()?
                    .tally,
            )
        };
        let tallies = suite.metrics.iter().zip(&earlier.covers).map(tally).collect();
        rows.push(Row { id: row.id.clone(), tallies, ..Row::default() });
    }
    rows.sort_by(|a, b| a.id.cmp(&b.id));
    Scores { columns: suite.metrics.iter().map(SuiteMetric::column).collect(), rows }
}
