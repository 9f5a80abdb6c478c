//! What the reports for reviewers have in common, so that they say the same thing.

use std::slice;

use super::aligned::used_columns;
pub(super) use super::caveats::Standing;
use super::caveats::{Caveats, is_let_through};
use super::failure::telling;
use super::figures::more_of;
use super::tables::{self, Rows};
use super::{Paint, message};
use crate::error::Place;
use crate::order::Order;
use crate::outcome::{Outcome, Results, State, Status};
use crate::suite::Test;
use crate::text::{counted, excerpt, thousands};

impl Standing {
    pub fn of_suite(outcome: &Outcome) -> Self {
        match outcome.passed() {
            true => Caveats::of(slice::from_ref(outcome)).standing(),
            false => Self::Failed,
        }
    }

    /// A metric takes the worst status of its `threshold`, `regression` and `beats` tests.
    pub fn of_metric(outcome: &Outcome, name: &str) -> Self {
        let metric = outcome.results().and_then(|it| Some(&it.metrics[it.metric(name)?]));
        let is_doubtful = metric.is_some_and(|metric| is_let_through(outcome, metric));
        let standing = |(test, status): &(Test, Status)| match (test, status) {
            (Test::Threshold(of) | Test::Regression(of) | Test::Beats(of), _) if of == name => {
                Some(match status {
                    Status::Failed => Self::Failed,
                    Status::Passed if is_doubtful => Self::Doubtful,
                    Status::Passed => Self::Passed,
                    Status::Ignored => Self::Untested,
                })
            }
            _ => None,
        };
        outcome.tests.iter().filter_map(standing).min().unwrap_or(Self::Untested)
    }
}

/// How many tests passed, failed and were ignored.
pub(super) fn counts(outcomes: &[Outcome]) -> [usize; 3] {
    let tests = || outcomes.iter().flat_map(|outcome| &outcome.tests);
    [Status::Passed, Status::Failed, Status::Ignored]
        .map(|wanted| tests().filter(|it| it.1 == wanted).count())
}

/// The verdict on a whole run, as "12 tests passed", and the caveats that follow it, as ", but …".
pub(super) fn headline(outcomes: &[Outcome]) -> (Standing, String, String) {
    let standing = outcomes.iter().map(Standing::of_suite).min().unwrap_or(Standing::Untested);
    let [passed, failed, _] = counts(outcomes);
    let is_unjudged = |it: &Outcome| matches!(it.state, State::Ignored | State::Collected { .. });
    let (verdict, link) = if failed > 0 {
        (format!("{} of {} failed", thousands(failed), counted(passed + failed, "test")), ";")
    } else if outcomes.iter().all(is_unjudged) {
        ("nothing was judged".into(), ";")
    } else {
        (format!("{} passed", counted(passed, "test")), ", but")
    };
    let caveats = Caveats::of(outcomes).words().map(|words| format!("{link} {words}"));
    (standing, verdict, caveats.unwrap_or_default())
}

/// Sorts the suites by urgency, and otherwise keeps their order.
pub(super) fn by_standing(outcomes: &[Outcome]) -> Vec<&Outcome> {
    let mut sorted: Vec<&Outcome> = outcomes.iter().collect();
    sorted.order_by_key(|&outcome| {
        let standing = Standing::of_suite(outcome);
        let caveat = Caveats::of(slice::from_ref(outcome)).gravest();
        (standing, caveat.filter(|_| standing == Standing::Doubtful))
    });
    sorted
}

/// The failed tests, the likeliest cause first. A suite without results shows only the one that says why.
pub(super) fn failures(outcome: &Outcome) -> Vec<&Test> {
    let mut tests: Vec<&Test> = outcome.failures().collect();
    if outcome.results().is_none() {
        return Vec::from_iter(telling(outcome, &tests));
    }
    let has_baseline = outcome
        .results()
        .is_some_and(|results| results.baseline.iter().all(|baseline| baseline.changes.is_ok()));
    tests.order_by_key(|test| match test {
        Test::Run => 0,
        Test::Snapshot if !has_baseline => 1,
        Test::Regression(_) | Test::Preference(_) => 2,
        Test::Case(_) => 4,
        _ => 3,
    });
    tests
}

/// A failure's message, cut after the last whole line within `most` characters. A miss and a
/// `preference` keep their last line, which has the next step.
pub(super) fn short_message(outcome: &Outcome, test: &Test, most: usize) -> String {
    let message = message(outcome, test, Paint::NONE);
    if message.chars().count() <= most {
        return message;
    }
    let parted = message
        .rsplit_once('\n')
        .filter(|_| outcome.misses().is_some() || matches!(test, Test::Preference(_)));
    let Some((start, last)) = parted else { return first_lines(&message, most) };
    format!("{}\n\n{last}", first_lines(start, most.saturating_sub(last.chars().count())))
}

fn first_lines(message: &str, most: usize) -> String {
    let cut = excerpt(message, most);
    let kept = cut.rsplit_once('\n').map_or(cut.as_str(), |(whole_lines, _)| whole_lines);
    let more = more_of(message.lines().count(), kept.lines().count(), "line");
    more.map_or(kept.into(), |more| format!("{kept}\n{more}"))
}

pub(super) fn first_line(message: &str) -> &str {
    message.lines().next().unwrap_or_default()
}

/// The place in the suite that gives rise to a test.
pub(super) fn place_of<'a>(outcome: &'a Outcome, test: &Test) -> &'a Place {
    let within = |results: &'a Results| match test {
        Test::Threshold(name)
        | Test::Regression(name)
        | Test::Beats(name)
        | Test::Preference(name)
        | Test::MinimalPairs(name)
        | Test::Agreement(name) => {
            let metric = results.metric(name).map(|metric| &results.metrics[metric].place);
            metric.or_else(|| Some(&results.gauge(name)?.place))
        }
        Test::Case(id) => Some(&results.case(id)?.place),
        Test::Load
        | Test::Collect
        | Test::Look
        | Test::Mutants
        | Test::Run
        | Test::Cassette
        | Test::Snapshot => None,
    };
    outcome.results().and_then(within).unwrap_or(&outcome.file)
}

/// The table of scores, if it has a row, and the other tables. Rows are of equal length, and a
/// column that is empty under its heading is left out.
pub(super) fn tables(results: &Results) -> (Option<Rows>, Vec<Rows>) {
    let mut tables = tables::of(results, Paint::NONE).into_iter().map(|it| used_columns(&it));
    let has_scores = scored_names(results).next().is_some();
    (has_scores.then(|| tables.next()).flatten(), tables.collect())
}

/// The metrics of the table of scores, row by row.
pub(super) fn scored_names(results: &Results) -> impl Iterator<Item = &str> {
    let metrics = results.metrics.iter().filter(|metric| metric.estimate.is_some());
    let gauges = results.gauges.iter().map(|gauge| gauge.name.as_str());
    metrics.map(|metric| metric.name.as_str()).chain(gauges)
}
