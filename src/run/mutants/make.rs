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
        Kind::ALL.map(|kind| match suite.mutants.skip.contains(&kind) {
            true => Err(Skip::DoesNotApply),
            false => match spoiler.mutant(kind, &suite.cases[*case], &replies[0]) {
                Ok(mutant) if is_allowed(suite, *case, [&replies[0], &mutant.reply]) => {
                    Err(Skip::DoesNotApply)
                }
                made => made,
            },
        })
    });
    let mut not_english = Kind::ALL.map(|kind| (kind, 0));
    let mut mutants = Vec::new();
    for (&Good { case, .. }, of_case) in good.iter().zip(made) {
        for (repeat, mutant) in of_case.into_iter().enumerate() {
            not_english[repeat].1 += usize::from(matches!(mutant, Err(Skip::NotEnglish)));
            mutants
                .extend(mutant.map(|it| CallResult::unpaid(Call { case, repeat }, Ok(it.reply))));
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
