//! A run, stage by stage. Each stage returns a value that the later ones do not change.

use super::Options;
use super::ask::{Extent, Targets};
use super::decide::{decide, next_round};
use super::file::{Ended, file};
use super::plan::{Part, plan};
use super::score::{Scored, score, try_metrics};
use super::store::store;
use crate::against::RefGate;
use crate::error::Problems;
use crate::progress::StageProgress;
use crate::suite::Suite;

/// Fails if a target or a metric could not be started, or failed throughout.
pub(super) fn run(
    suite: Suite,
    gate: RefGate,
    part: Option<Part>,
    options: &Options,
) -> Result<Ended, Problems> {
    let mut scored = Scored::new(&suite, options.prints_page || options.report_dir.is_some());
    let (plan, first_round) = plan(&suite, gate, part, options)?;
    let progress = StageProgress::start(&suite.found.name);
    let mut keeper = plan.part.is_none().then(|| options.last_runs.keeper(&suite)).flatten();
    let extent = match plan.part {
        Some(_) => Extent::Part(plan.replies_at_hand()),
        None => Extent::Whole(keeper.as_mut().and_then(|keeper| keeper.replies.as_mut())),
    };
    let mut targets = Targets::new(&suite, options, extent);
    let mut round = Some(first_round);
    while let Some(calls) = round {
        let replies = targets.ask(calls);
        scored = score(&suite, &plan.ref_cases.edited, scored, replies, &progress)?;
        progress.begin("comparing the scores", 0);
        round = next_round(&suite, &plan, &scored)?;
    }
    scored.unscored = targets.unscored();
    scored.reused = targets.reused();
    targets.close(scored.errors() > 0);
    let trials = try_metrics(&suite);
    let (decided, scores) = decide(suite, &plan, scored, trials);
    let (written, proposal) = store(&decided, scores, &plan, options);
    Ok(file(decided.into_outcome(written, plan.part), proposal.as_ref(), keeper, options))
}
