//! A gate, a look and a shard all take these stages. Each returns a value that the later ones do not change.

use std::path::PathBuf;

use super::ask::{Collected, Job, Journal, Shard, Side, Sources, Writer, ask_share, collect};
use super::cassette::{CassetteStage, Findings, Pass};
use super::decide::{decide, next_round};
use super::file::Ran;
use super::plan::{Plan, Subset, plan};
use super::prefer::prefer;
use super::score::{Scored, Trials, score, try_metrics};
use super::store::store;
use super::{Options, capped};
use crate::against::RefGate;
use crate::error::Problems;
use crate::outcome::{Outcome, State, Written};
use crate::progress::StageProgress;
use crate::suite::{Suite, Test};

/// Fails if a target or a metric could not be started or failed throughout, or if the cassette missed.
pub(super) fn run(
    mut suite: Suite,
    gate: RefGate,
    subset: Option<Subset>,
    cassette: &mut CassetteStage<'_>,
    options: &Options,
) -> Result<Ran, Problems> {
    let shared = cassette.start(&suite, &gate, subset.is_none())?;
    let plan = plan(&suite, gate, subset, shared, options)?;
    if let Some(shard) = &options.collect {
        let replies =
            cassette.play(&suite, &plan, |pass| gather(&suite, &plan, options, shard, pass))?;
        let Suite { found, description, warnings, .. } = suite;
        let state = State::Collected { replies };
        let outcome = Outcome::new(found, vec![Test::Collect], state, Written::Nothing);
        return Ok(Outcome { description, warnings, ..outcome }.into());
    }
    let progress = StageProgress::start(&suite.found.name);
    let this_run = plan.subset.is_none().then(|| options.last_runs.begin(&suite)).flatten();
    let (scored, trials) = cassette.play(&suite, &plan, |pass| {
        let log = this_run.as_ref().filter(|_| pass == Pass::First).and_then(|it| it.log.as_ref());
        measure(&suite, &plan, options, log, &progress)
    })?;
    // After errors the journals stay, so that `--resume` asks only for what is missing.
    if plan.subset.is_none() && scored.errors() == 0 {
        Job::all(&suite, &options.scratch)
            .for_each(|job| options.finished.add(Journal::path(&job, None)));
    }
    cassette.join_clusters(&mut suite, &plan);
    let (decided, scores) = decide(suite, &plan, scored, trials);
    let (written, proposal) = store(&decided, scores, &plan, options);
    Ok(Ran { outcome: decided.into_outcome(written, plan.subset), proposal, this_run })
}

/// Asks and scores round after round, and then tries the metrics themselves.
fn measure(
    suite: &Suite,
    plan: &Plan,
    options: &Options,
    log: Option<&Writer>,
    progress: &StageProgress,
) -> Result<((Scored, Trials), Findings), Problems> {
    let mut sources = Sources::new(suite, |side| plan.source(suite, side, options));
    let mut scored = Scored::new(suite, options.prints_page || options.report_dir.is_some());
    let mut round = Some(plan.first_round(suite, options));
    while let Some(calls) = round {
        let log = log.filter(|_| calls.side == Side::Own);
        let more = score(suite, &plan.ref_cases.edited, scored, sources.ask(calls, log), progress);
        scored = capped::check(suite, plan, options).map(|()| more)??;
        progress.begin("comparing the scores", 0);
        round = next_round(suite, plan, &scored)?;
    }
    scored.spend(Side::Own, sources.close(log));
    // A replay works out a yardstick's replies again, in place of keeping them, and spends nothing.
    if options.look.as_ref().is_some_and(|look| look.replay) {
        scored.spent = Default::default();
    }
    scored.preferences = prefer(suite, plan, &mut scored);
    let trials = try_metrics(suite);
    capped::check(suite, plan, options)?;
    let findings = Findings::of_scores(suite, &scored, &trials);
    Ok(((scored, trials), findings))
}

/// Asks for a shard's share of the replies, and returns how many there are.
fn gather(
    suite: &Suite,
    plan: &Plan,
    options: &Options,
    shard: &(Shard, PathBuf),
    pass: Pass,
) -> Result<(usize, Findings), Problems> {
    let mut sources = Sources::new(suite, |side| plan.source(suite, side, options));
    let (mut replies, mut errors) = (0, Vec::new());
    for job in Job::all(suite, &options.scratch) {
        let collected = match pass {
            Pass::First => collect(&job, &mut sources, shard, &options.finished),
            Pass::Check => ask_share(&job, &mut sources, shard.0, None),
        };
        capped::check(suite, plan, options)?;
        let Collected { count, errored } = collected?;
        replies += count;
        errors.extend(errored.into_values());
    }
    Ok((replies, Findings::of_shard(errors)))
}
