//! A gate, a look and a shard all take these stages. Each returns a value that the later ones do not change.

use super::Options;
use super::ask::{Job, Journal, Round, Side, Sources, Writer, collect};
use super::cassette::{self, Errors, Unmeasured};
use super::decide::{decide, next_round};
use super::file::{Ended, file};
use super::plan::{Plan, plan};
use super::score::{Scored, Trials, score, try_metrics};
use super::store::store;
use super::subset::{Chosen, narrow};
use crate::against::RefGate;
use crate::error::Problems;
use crate::outcome::{Outcome, State, Written};
use crate::progress::StageProgress;
use crate::suite::{Suite, Test};

/// Fails if a target or a metric could not be started or failed throughout, or if the cassette missed.
pub(super) fn run(
    mut suite: Suite,
    gate: RefGate,
    chosen: Option<Chosen>,
    options: &Options,
) -> Result<Ended, Unmeasured> {
    let subset = chosen.map(|chosen| narrow(&mut suite, chosen)).transpose()?;
    let session = cassette::start(&suite, options)?;
    let shared = session.as_ref().map(|session| session.cassette.clone());
    let (plan, first_round) = plan(&suite, gate, subset, shared, options)?;
    let run = (&suite, &plan, options);
    if let Some(shard) = &options.collect {
        let mut sources = Sources::new(&suite, |side| plan.source(&suite, side, options));
        let collect = |job| collect(&job, &mut sources, shard, &options.finished);
        let replies: Result<_, _> = Job::all(&suite, &options.scratch).map(collect).sum();
        drop(sources);
        let errors = replies.as_ref().map(|_| Errors::default());
        let cassette = cassette::finish(session.as_ref(), run, errors, || Ok(Errors::default()))?;
        let Suite { found, description, warnings, .. } = suite;
        let state = State::Collected { replies: replies? };
        let outcome = Outcome::new(found, vec![Test::Collect], state, Written::Nothing);
        return Ok(file(
            Outcome { description, warnings, cassette, ..outcome },
            None,
            None,
            options,
        ));
    }
    let progress = StageProgress::start(&suite.found.name);
    let this_run = plan.subset.is_none().then(|| options.last_runs.begin(&suite)).flatten();
    let log = this_run.as_ref().and_then(|run| run.log.as_ref());
    let again = session.as_ref().map(|_| first_round.clone());
    let measured = measure(run, Some(first_round), log, &progress);
    let errors = measured.as_ref().map(|(scored, trials)| Errors::of(&suite, scored, trials));
    let ask_again =
        || measure(run, again, None, &progress).map(|it| Errors::of(&suite, &it.0, &it.1));
    let cassette = cassette::finish(session.as_ref(), run, errors, ask_again)?;
    let (scored, trials) = measured?;
    if let Some(session) = session.filter(|_| plan.subset.is_none()) {
        cassette::join_clusters(&mut suite.cases, &session.cases_sharing_a_draw());
    }
    // After errors the journals stay, so that `--resume` asks only for what is missing.
    if plan.subset.is_none() && scored.errors() == 0 {
        Job::all(&suite, &options.scratch)
            .for_each(|job| options.finished.add(Journal::path(&job, None)));
    }
    let (decided, scores) = decide(suite, &plan, scored, trials);
    let (written, proposal) = store(&decided, scores, &plan, options);
    let outcome = Outcome { cassette, ..decided.into_outcome(written, plan.subset) };
    Ok(file(outcome, proposal.as_ref(), this_run, options))
}

/// Asks and scores round after round, and then tries the metrics themselves.
fn measure(
    (suite, plan, options): (&Suite, &Plan, &Options),
    mut round: Option<Round>,
    log: Option<&Writer>,
    progress: &StageProgress,
) -> Result<(Scored, Trials), Problems> {
    let mut sources = Sources::new(suite, |side| plan.source(suite, side, options));
    let mut scored = Scored::new(suite, options.prints_page || options.report_dir.is_some());
    while let Some(calls) = round {
        let log = log.filter(|_| calls.side == Side::Own);
        scored = score(suite, &plan.ref_cases.edited, scored, sources.ask(calls, log), progress)?;
        progress.begin("comparing the scores", 0);
        round = next_round(suite, plan, &scored)?;
    }
    scored.spend(Side::Own, sources.close(log));
    // A replay works out a yardstick's replies again, in place of keeping them, and spends nothing.
    if options.look.as_ref().is_some_and(|look| look.replay) {
        scored.spent = Default::default();
    }
    Ok((scored, try_metrics(suite)))
}
