//! A run, stage by stage. Each stage returns a value that the later ones do not change.

use super::Options;
use super::ask::Targets;
use super::file::{Ended, file};
use super::judge::{judge, next_round};
use super::plan::plan;
use super::score::{Scored, score, try_metrics};
use super::store::store;
use crate::against::RefGate;
use crate::error::Problems;
use crate::progress::Meanwhile;
use crate::suite::Suite;

/// Fails if a target or a metric could not be started, or failed throughout.
pub(super) fn run(suite: Suite, gate: RefGate, options: &Options) -> Result<Ended, Problems> {
    let (plan, first_round) = plan(&suite, gate, options)?;
    let progress = Meanwhile::start(&suite.found.name);
    let mut targets = Targets::new(&suite, options);
    let mut scored = Scored::new(&suite, options.prints_page || options.report_dir.is_some());
    let mut round = Some(first_round);
    while let Some(calls) = round {
        let replies = targets.ask(calls);
        scored = score(&suite, &plan.ref_cases.edited, scored, replies, &progress)?;
        progress.begin("comparing the scores", 0);
        round = next_round(&suite, &plan, &scored)?;
    }
    scored.unscored = targets.unscored();
    targets.close(scored.errors() > 0);
    let trials = try_metrics(&suite);
    let (judged, scores) = judge(suite, &plan, scored, trials);
    let (written, proposal) = store(&judged, scores, &plan, options);
    Ok(file(judged.into_outcome(written), proposal.as_ref(), options))
}
