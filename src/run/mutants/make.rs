//! The mutants of a suite, as replies that can be scored like any others.

use super::good::Good;
use crate::case::{Reply, ToolCall};
use crate::mutant::{Kind, Skip, Spoiler};
use crate::run::ask::{Call, CallResult};
use crate::suite::Suite;
use crate::threads::map_many;

/// Returns each mutant as the reply to a call, whose repeat is the position of its kind. Also counts
/// the replies that a kind passed over for their language.
pub(super) fn make(suite: &Suite, good: &[Good]) -> (Vec<CallResult>, Vec<(Kind, usize)>) {
    let originals = good.iter().map(|it| (&suite.cases[it.case], &it.replies[0]));
    let spoiler = Spoiler::new(originals, suite.declared_tools());
    let made = map_many(good.iter(), |Good { case, replies, .. }| {
        // A secret that was cut or changed could no longer be found and hidden.
        let has_secret = !suite.secrets.hide_in(&mut replies[0].clone()).is_empty();
        Kind::ALL.map(|kind| {
            let may_break = matches!(kind, Kind::Number | Kind::Truncate | Kind::Argument);
            if suite.mutants.skip.contains(&kind) || (has_secret && may_break) {
                return Err(Skip::DoesNotApply);
            }
            let mutant = spoiler.mutant(kind, &suite.cases[*case], &replies[0])?;
            let is_wrong = !is_allowed(suite, *case, [&replies[0], &mutant]);
            is_wrong.then_some(mutant).ok_or(Skip::DoesNotApply)
        })
    });
    let mut not_english = Kind::ALL.map(|kind| (kind, 0));
    let mut mutants = Vec::new();
    for (&Good { case, .. }, of_case) in good.iter().zip(made) {
        for (repeat, mutant) in of_case.into_iter().enumerate() {
            not_english[repeat].1 += usize::from(matches!(mutant, Err(Skip::NotEnglish)));
            mutants.extend(mutant.map(|it| CallResult::unpaid(Call { case, repeat }, Ok(it))));
        }
    }
    (mutants, not_english.into_iter().filter(|&(_, count)| count > 0).collect())
}

/// A mutant is not wrong if it differs only in calls that the suite says to `ignore`.
fn is_allowed(suite: &Suite, case: usize, [good, mutant]: [&Reply; 2]) -> bool {
    let counts = |call: &&ToolCall| {
        let mut metrics = suite.metrics.iter().filter(|declared| declared.covers[case]);
        !metrics.any(|declared| declared.metric.ignores_tool(call.name()))
            && !suite.cases[case]
                .assertions()
                .iter()
                .any(|it| it.condition.ignores_tool(call.name()))
    };
    let [before, now] = [good, mutant].map(|reply| reply.tool_calls.iter().filter(counts));
    good.output == mutant.output && before.eq(now)
}
