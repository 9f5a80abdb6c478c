//! Whether a known failure is mended, and the replies that it takes to tell.

use super::cases::result;
use super::{details, rows};
use crate::baseline::Scores;
use crate::case::{Case, Tally};
use crate::error::{Place, Problem};
use crate::metric::ASSERTIONS;
use crate::outcome::{CaseOutcome, KnownFailureOutcome, Results};
use crate::run::ask::Call;
use crate::run::score::{CaseReplies, ScoredReply};
use crate::stats::Fixed;
use crate::suite::{Suite, SuiteMetric};

/// While every reply to a known failure is right, the number of its replies is doubled, up to the limit.
pub(super) fn calls(suite: &Suite, own: &[CaseReplies]) -> Vec<Call> {
    let hopeful = groups(suite).filter(|group| is_right_so_far(suite, group, own));
    let more = |case: usize| {
        let count = own[case].len();
        (count..suite.repeats().min(2 * count)).map(move |repeat| Call { case, repeat })
    };
    hopeful.flatten().flat_map(more).collect()
}

/// Takes the scored replies out of `own`, and returns the outcome of each known failure with its id.
pub(super) fn outcomes(
    suite: &Suite,
    own: &mut [CaseReplies],
) -> Vec<(String, KnownFailureOutcome)> {
    let columns = Vec::from_iter(suite.metrics.iter().map(SuiteMetric::column));
    let mut outcomes = Vec::new();
    for group in groups(suite) {
        let is_mended = group.iter().all(|&case| own[case].len() >= suite.repeats())
            && is_right_so_far(suite, &group, own);
        for position in group {
            let case = &suite.cases[position];
            let Some(mark) = case.known_failure() else { continue };
            let replies = own[position].iter_mut().filter_map(|it| Some(*it.as_scored.take()?));
            let replies: CaseReplies = replies.collect();
            let rows = vec![rows::row(suite, &columns, case, &replies)];
            let scores = Scores { columns: columns.clone(), rows };
            let result = result(&scores, &scores.rows[0], replies);
            let assertions = details::assertions(case, (&scores, 0), None, &result);
            let (reason, place) = (mark.reason.clone(), mark.place.clone());
            let outcome = KnownFailureOutcome { reason, place, is_mended, result, assertions };
            outcomes.push((case.id.clone(), outcome));
        }
    }
    outcomes
}

/// Without a `snapshot` test to fail, a mended case is only a warning.
pub(super) fn warnings(results: &Results) -> Vec<Problem> {
    let untested = results.mended_failures().filter(|_| results.baseline.is_none());
    let warning = |(case, known): (&CaseOutcome, &KnownFailureOutcome)| {
        Problem::at(&known.place, format!("the known failure `{}` is mended", case.id))
            .help("delete its `known_failure`")
    };
    untested.map(warning).collect()
}

/// The positions of the cases under each mark: one case, both halves of a pair, or the turns of a conversation.
fn groups(suite: &Suite) -> impl Iterator<Item = Vec<usize>> {
    fn place(case: &Case) -> Option<&Place> {
        case.known_failure().map(|mark| &mark.place)
    }
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (position, case) in suite.cases.iter().enumerate().filter(|it| place(it.1).is_some()) {
        let shares_mark = |group: &&mut Vec<usize>| {
            let reach = case.earlier_turns() + usize::from(case.is_negated_half());
            group[0] + reach >= position && place(&suite.cases[group[0]]) == place(case)
        };
        match groups.last_mut().filter(shares_mark) {
            Some(group) => group.push(position),
            None => groups.push(vec![position]),
        }
    }
    groups.into_iter()
}

fn is_right_so_far(suite: &Suite, group: &[usize], own: &[CaseReplies]) -> bool {
    let replies =
        |case: usize| Vec::from_iter(own[case].iter().filter_map(|it| it.as_scored.as_deref()));
    let is_scored = |reply: &&ScoredReply| reply.tallies.iter().any(Option::is_some);
    group.iter().any(|&case| replies(case).iter().any(is_scored))
        && group.iter().all(|&case| meets_the_bars(suite, &replies(case)))
}

/// Whether each reply meets the thresholds of a `must_pass` case. There is no baseline, so a 0/1 metric needs a 1.
fn meets_the_bars(suite: &Suite, replies: &[&ScoredReply]) -> bool {
    let tallies = |(index, declared)| {
        let tallies: Option<Vec<Tally>> =
            replies.iter().map(|it| Option::clone(&it.tallies[index])).collect();
        Some((declared, tallies?))
    };
    let scored: Vec<(&SuiteMetric, _)> =
        suite.metrics.iter().enumerate().filter_map(tallies).collect();
    let has_bar = scored.iter().any(|(declared, _)| declared.has_bar());
    let meets = |(declared, tallies): &(&SuiteMetric, Vec<Tally>)| {
        let SuiteMetric { metric, limits, .. } = declared;
        let needs_full_marks = !has_bar || metric.is_binary() || declared.kind == ASSERTIONS;
        let is_enough = |tally: &Tally| {
            let score = metric.pooling().case_score(tally);
            match (limits.min, limits.max) {
                (None, Some(max)) => score <= max,
                // Without a `max`, this metric cannot tell right from wrong, so another metric must decide.
                _ if metric.pooling().is_lower_better() => scored.len() > 1,
                _ if needs_full_marks => score >= Fixed::ONE,
                (min, _) => min.is_none_or(|min| score >= min),
            }
        };
        match metric.properties().fewest_replies {
            1 => tallies.iter().all(is_enough),
            _ => is_enough(&metric.reduce(tallies)),
        }
    };
    replies.iter().all(|reply| reply.error.is_none()) && scored.iter().all(meets)
}
