//! A run, stage by stage. Each stage returns a value that the later ones do not change.

use super::Options;
use super::ask::Targets;
use super::file::file;
use super::judge::{judge, next_round};
use super::plan::plan;
use super::score::{Scored, score, try_metrics};
use super::store::store;
use crate::against::RefGate;
use crate::error::{Problem, Problems};
use crate::outcome::Outcome;
use crate::suite::Suite;

/// Why a run has no outcome.
pub(super) enum Halt {
    /// A target or a metric could not be started, or failed throughout.
    NotMeasured(Problems),
    /// The report folder cannot be written.
    NotFiled(Problem),
}

impl From<Problems> for Halt {
    fn from(problems: Problems) -> Self {
        Self::NotMeasured(problems)
    }
}

pub(super) fn run(suite: Suite, gate: RefGate, options: &Options) -> Result<Outcome, Halt> {
    let (plan, first_round) = plan(&suite, gate, options)?;
    let mut targets = Targets::new(&suite, options);
    let mut scored = Scored::new(&suite);
    let mut round = Some(first_round);
    while let Some(calls) = round {
        let replies = targets.ask(calls);
        scored = score(&suite, &plan.ref_cases.edited, scored, replies)?;
        round = next_round(&suite, &plan, &scored)?;
    }
    scored.unscored = targets.unscored();
    targets.close(scored.errors() > 0);
    let trials = try_metrics(&suite);
    let judged = judge(suite, &plan, scored, trials);
    let (written, proposal) = store(&judged, &plan, options);
    file(judged.into_outcome(written), proposal.as_ref(), options).map_err(Halt::NotFiled)
}
