//! The `plan` stage: the calls to make first, and what their scores are to be held against.

use super::ask::{Round, Side};
use super::{Options, ReplySource};
use crate::against::{RefBaseline, RefGate};
use crate::baseline::{Scores, Store, Stored, Update};
use crate::error::Problems;
use crate::gate::Pairing;
use crate::suite::Suite;
use crate::target::CallKind;

pub(super) struct Plan {
    /// `None` for a suite that has no baseline by design.
    pub baseline: Option<Baseline>,
    /// A proposal would be written somewhere, so it is worth the calls that complete it.
    pub keeps_proposals: bool,
}

/// A suite's baseline as it was before the run.
pub(super) struct Baseline {
    pub store: Store,
    pub stored: Stored,
    /// Under `--against`, the ref's, which is the one that the run is compared with.
    pub of_ref: Option<RefBaseline>,
    /// How the branch's rules are looser than the ref's.
    pub loosened: Vec<String>,
    /// The user asked for this run to replace it.
    pub is_to_be_replaced: bool,
}

pub(super) fn plan(
    suite: &Suite,
    gate: RefGate,
    options: &Options,
) -> Result<(Plan, Round), Problems> {
    // Metrics start before any call, so that no call is paid for by a run that cannot be scored.
    let mut problems = Problems::default();
    for declared in &suite.metrics {
        problems.keep(declared.metric.start(&options.scratch));
    }
    problems.or(())?;
    let baseline = suite.has_baseline().then(|| Baseline::load(suite, gate, options.update));
    let keeps_proposals = options.update != Update::Nothing || options.report_dir.is_some();
    let plan = Plan { baseline, keeps_proposals };
    let first_round = Round::passes(suite, Side::Own, first_passes(suite, &plan, options));
    Ok((plan, first_round))
}

/// `repeats: auto` starts with as few passes as its metrics take, unless the run is to become a
/// baseline or its replies are there already.
fn first_passes(suite: &Suite, plan: &Plan, options: &Options) -> usize {
    let makes_calls = suite.target.as_ref().is_some_and(|it| it.call_kind() == CallKind::External)
        && !matches!(options.replies, ReplySource::From(_));
    let becomes_baseline = plan.baseline.as_ref().is_some_and(|baseline| {
        baseline.is_to_be_replaced || (plan.keeps_proposals && baseline.stored.scores().is_none())
    });
    if suite.run.is_auto() && makes_calls && !becomes_baseline {
        suite.fewest_passes()
    } else {
        suite.repeats()
    }
}

impl Baseline {
    fn load(suite: &Suite, gate: RefGate, update: Update) -> Self {
        let store = suite.found.store();
        let stored = suite.usable(store.load());
        let is_first = matches!(stored, Stored::Missing);
        Self {
            of_ref: gate.baseline.map(|baseline| baseline.completed_from(stored.scores())),
            loosened: gate.loosened,
            is_to_be_replaced: update == Update::Record
                || (update == Update::RecordFirst && is_first),
            store,
            stored,
        }
    }

    /// [`Self::pair_with`], and then under `--against` the ref's cases alone.
    pub fn pairings<'a>(&'a self, now: &'a Scores) -> Vec<Pairing<'a>> {
        let ref_alone = self.of_ref.as_ref().and_then(|of_ref| of_ref.pair_alone_with(now));
        self.pair_with(now).into_iter().chain(ref_alone).collect()
    }

    /// `None` if there is no baseline to read.
    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        match &self.of_ref {
            Some(of_ref) => Some(of_ref.pair_with(now)),
            None => Some(Pairing::new(self.stored.scores()?, now)),
        }
    }
}
