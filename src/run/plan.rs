//! The `plan` stage: the calls to make first, and what their scores are to be held against.

use super::Options;
use super::ask::{Round, Side};
use crate::against::{RefBaseline, RefGate};
use crate::baseline::{Scores, Store, Stored, Update};
use crate::error::Problems;
use crate::gate::Pairing;
use crate::suite::Suite;

pub(super) struct Plan {
    /// `None` for a suite that has no baseline by design.
    pub baseline: Option<Baseline>,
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
    let baseline =
        suite.has_baseline().then(|| Baseline::load(suite.found.store(), gate, options.update));
    Ok((Plan { baseline }, Round::whole(suite, Side::Own)))
}

impl Baseline {
    fn load(store: Store, gate: RefGate, update: Update) -> Self {
        let stored = store.load();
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

    /// `None` if there is no baseline to read.
    pub fn pair_with<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        match &self.of_ref {
            Some(of_ref) => Some(of_ref.pair_with(now)),
            None => Some(Pairing::new(self.stored.scores()?, now)),
        }
    }
}
