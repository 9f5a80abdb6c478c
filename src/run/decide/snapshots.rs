//! This module makes an outcome from snapshots alone, and calls and writes nothing.

use std::collections::HashMap;
use std::path::Path;

use super::cases::{case_outcome, count_replies};
use super::labels::by_label;
use super::{breakdown, warnings};
use crate::baseline::{Row, Scores};
use crate::case::{Case, CompactReply, Input};
use crate::error::Place;
use crate::gate::auto::lacking_replies;
use crate::gate::{Changes, Estimate, Gate, Pairing, Slicing, name_regressed_assertions};
use crate::outcome::{
    BaselineOutcome, CaseOutcome, CaseResult, MetricOutcome, Outcome, Results, State, Written,
};
use crate::suite::{Found, SnapshotRule, Suite, SuiteMetric, Test};
use crate::targets::DEFAULT_MAX_REPEATS;

#[derive(Clone, Copy)]
pub(crate) struct Snapshot<'a> {
    pub path: &'a Path,
    pub scores: &'a Scores,
}

/// Runs the gate between two snapshots. A suite gives its settings and the text of its cases.
pub(crate) fn compare_snapshots(
    before: Option<Snapshot<'_>>,
    now: Snapshot<'_>,
    suite: Option<&Suite>,
) -> Outcome {
    let shares_draws = suite.is_some_and(|suite| suite.cassette.is_some());
    let pairing =
        before.map(|it| Pairing::new(it.scores, now.scores).with_shared_draws(shares_draws));
    let file = Place::file(now.path);
    let declared: Vec<Option<&SuiteMetric>> = (now.scores.columns.iter())
        .map(|column| suite?.metrics.iter().find(|declared| declared.name == column.name))
        .collect();
    let policy =
        |column: usize| declared[column].map(|declared| declared.policy).unwrap_or_default();
    let gated = (0..declared.len()).filter(|&column| declared[column].is_none_or(|it| it.is_gated));
    let gated: Vec<_> = gated.map(|column| (column, policy(column))).collect();
    let passes = (0..declared.len()).map(|column| now.scores.whole_passes(column)).min();
    let is_auto = match suite {
        Some(suite) => suite.run.is_auto() && !suite.may_follow_one_reply(now.scores),
        None => passes >= Some(DEFAULT_MAX_REPEATS),
    };
    // An earlier side with too few replies cannot show how far the system varies.
    let auto_repeats = passes.filter(|&passes| {
        is_auto && before.is_none_or(|before| lacking_replies(before.scores, passes).is_none())
    });
    let written = suite.map_or(&[][..], |suite| &suite.cases);
    let slicing = suite.map_or_else(Slicing::default, |suite| suite.slicing(now.scores));
    let gate = Gate { metrics: gated, auto_repeats, slicing: Some(&slicing) };
    let mut verdicts = pairing.as_ref().map(|pairing| gate.decide(pairing)).unwrap_or_default();
    name_regressed_assertions(written, &mut verdicts);
    let cases = cases(now.scores, pairing.as_ref(), suite, &file);
    let context_metric = suite.and_then(|Suite { metrics, .. }| {
        now.scores.column(&metrics[breakdown::context_metric(metrics)?].name)
    });
    let metric = |(column, declared): (usize, &Option<&SuiteMetric>)| {
        let about =
            declared.map_or((file.clone(), false), |it| (it.place.clone(), it.is_of_retrieval()));
        MetricOutcome {
            estimate: Estimate::of(now.scores, column, policy(column).resampling()),
            regression: verdicts.remove(&column),
            by_type: by_label(now.scores, column, &cases, pairing.as_ref()).unwrap_or_default(),
            ..breakdown::describe(now.scores, column, about, &cases, context_metric)
        }
    };
    let metrics = declared.iter().enumerate().map(metric).collect();
    let baseline = before.zip(pairing.as_ref()).map(|(before, pairing)| BaselineOutcome {
        file: Place::file(before.path),
        rule: suite.and_then(|suite| suite.snapshot).unwrap_or(SnapshotRule::Gate),
        has_gains: false,
        mended_cases: Vec::new(),
        changes: Ok(Changes::between(pairing)),
        against: None,
        loosened: Vec::new(),
        is_accepted: false,
    });
    let results = Results {
        cases,
        metrics,
        gauges: Vec::new(),
        repeats: suite.map_or(1, Suite::repeats),
        is_auto: auto_repeats.is_some(),
        follows_one_reply: false,
        spending: None,
        // Only a run within its `max_errors` is ever stored.
        max_errors: usize::MAX,
        baseline,
        diagnosis: None,
        funnel: None,
        entry: None,
        is_from_snapshots: true,
    };

    let gated = results.metrics.iter().filter(|metric| metric.regression.is_some());
    let tests = gated
        .map(|metric| Test::Regression(metric.name.clone()))
        .chain(before.map(|_| Test::Snapshot))
        .collect();
    let name = suite.map_or_else(|| stem(now.path), |suite| suite.found.name.clone());
    let found = Found::new(name, now.path);
    Outcome {
        description: suite.and_then(|suite| suite.description.clone()),
        warnings: warnings::of_results(&results, suite.and_then(|suite| suite.commands().plan())),
        ..Outcome::new(found, tests, State::Measured(Box::new(results)), Written::Nothing)
    }
}

fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.trim_end_matches(".new").trim_end_matches(".snap").into()
}

fn cases(
    now: &Scores,
    pairing: Option<&Pairing<'_>>,
    suite: Option<&Suite>,
    file: &Place,
) -> Vec<CaseOutcome> {
    let written: HashMap<&str, &Case> =
        suite.iter().flat_map(|suite| &suite.cases).map(|case| (case.id.as_str(), case)).collect();
    let outcome = |(index, row): (usize, &Row)| {
        // A case that was edited since is not the one that was scored.
        let case = written.get(row.id.as_str()).filter(|case| {
            [case.fingerprint(), case.format_1_fingerprint()].contains(&row.fingerprint)
        });
        let unknown =
            || Case::new(&row.id, Input::Text("(not kept in a snapshot)".into()), file.clone());
        let output = row.output.shown().filter(|it| !row.errored || !it.is_empty()).map(Into::into);
        let result = CaseResult {
            reply: CompactReply::Plain(output),
            error: row.errored.then(|| "the run that was stored had an error here".into()),
            scores: now.case_scores(&row.tallies),
            replies: count_replies(row, (0..now.columns.len()).map(Some), now),
            ..CaseResult::default()
        };
        case_outcome(case.map_or_else(unknown, |&case| case.clone()), (now, index), pairing, result)
    };
    now.rows.iter().enumerate().map(outcome).collect()
}
