//! A gate, a look and a shard all take these stages. Each returns a value that the later ones do not change.

use super::Options;
use super::ask::{Job, Journal, Side, Sources, collect};
use super::decide::{decide, next_round};
use super::file::{Ended, file};
use super::plan::{Subset, plan};
use super::score::{Scored, score, try_metrics};
use super::store::store;
use crate::against::RefGate;
use crate::error::Problems;
use crate::outcome::{Outcome, State, Written};
use crate::progress::StageProgress;
use crate::suite::{Suite, Test};

/// Fails if a target or a metric could not be started, or failed throughout.
pub(super) fn run(
    suite: Suite,
    gate: RefGate,
    subset: Option<Subset>,
    options: &Options,
) -> Result<Ended, Problems> {
    let (plan, first_round) = plan(&suite, gate, subset, options)?;
    let mut sources = Sources::new(&suite, |side| plan.source(&suite, side, options));
    if let Some(shard) = &options.collect {
        let collect = |job| collect(&job, &mut sources, shard, &options.finished);
        let replies = Job::all(&suite, &options.scratch).map(collect).sum::<Result<_, _>>()?;
        drop(sources);
        let Suite { found, description, warnings, .. } = suite;
        let state = State::Collected { replies };
        let outcome = Outcome::new(found, vec![Test::Collect], state, Written::Nothing);
        return Ok(file(Outcome { description, warnings, ..outcome }, None, None, options));
    }
    let progress = StageProgress::start(&suite.found.name);
    let this_run = plan.subset.is_none().then(|| options.last_runs.begin(&suite)).flatten();
    let log = this_run.as_ref().and_then(|run| run.log.as_ref());
    let mut scored = Scored::new(&suite, options.prints_page || options.report_dir.is_some());
    let mut round = Some(first_round);
    while let Some(calls) = round {
        let log = log.filter(|_| calls.side == Side::Own);
        scored = score(&suite, &plan.ref_cases.edited, scored, sources.ask(calls, log), &progress)?;
        progress.begin("comparing the scores", 0);
        round = next_round(&suite, &plan, &scored)?;
    }
    scored.spend(Side::Own, sources.close(log));
    // A replay works out a yardstick's replies again, in place of keeping them, and spends nothing.
    if options.look.as_ref().is_some_and(|look| look.replay) {
        scored.spent = Default::default();
    }
    // After errors the journals stay, so that `--resume` asks only for what is missing.
    if plan.subset.is_none() && scored.errors() == 0 {
        Job::all(&suite, &options.scratch)
            .for_each(|job| options.finished.add(Journal::path(&job, None)));
    }
    let trials = try_metrics(&suite);
    let (decided, scores) = decide(suite, &plan, scored, trials);
    let (written, proposal) = store(&decided, scores, &plan, options);
    Ok(file(decided.into_outcome(written, plan.subset), proposal.as_ref(), this_run, options))
}
