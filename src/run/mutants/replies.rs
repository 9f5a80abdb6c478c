//! The replies to spoil are those that cost nothing: the cassette's, recorded ones or the last run's.

use std::sync::Mutex;

use crate::commands::{CargoTest, Commands};
use crate::error::{Place, Problem, Problems, listed};
use crate::order::Order;
use crate::run::Options;
use crate::run::ask::{Batching, CallResult, Round, Side, Sources};
use crate::run::cassette::{CassetteStage, Findings};
use crate::run::plan::Plan;
use crate::suite::Suite;
use crate::targets::CallKind;
use crate::text::counted;
use crate::threads::locked;

pub(super) struct Gathered {
    /// They are sorted by their calls, and are as the metrics see them.
    pub results: Vec<CallResult>,
    /// This names their source, in words that follow "from".
    pub origin: String,
    /// These say why they may not show the system as it is now.
    pub warnings: Vec<Problem>,
}

pub(super) fn gather(
    suite: &Suite,
    plan: &Plan,
    cassette: &mut CassetteStage<'_>,
    options: &Options,
) -> Result<Gathered, Problems> {
    if suite.cassette.is_none() && suite.has_external_target() {
        let last = of_last_run(suite, options)?;
        let calls = last.results.iter().map(|it| it.call).collect();
        let sources = Sources::new(suite, |_| Ok(Box::new(&last.results[..])));
        let results = read(suite, sources, Round { side: Side::Own, calls })?;
        return Ok(Gathered { results, ..last });
    }
    let results = cassette.play(suite, plan, |_| {
        let sources = Sources::new(suite, |side| plan.source(suite, side, options));
        let round = Round::passes(suite, Side::Own, suite.repeats());
        Ok((read(suite, sources, round)?, Findings::default()))
    })?;
    let origin = match suite.target.as_ref().map(|it| it.call_kind()) {
        Some(CallKind::External) => "the cassette",
        Some(CallKind::BuiltIn) => "the target",
        Some(CallKind::Recorded) | None => "recorded replies",
    };
    Ok(Gathered { results, origin: origin.into(), warnings: Vec::new() })
}

fn read(suite: &Suite, mut from: Sources<'_>, round: Round) -> Result<Vec<CallResult>, Problems> {
    let all = Mutex::new(Vec::new());
    let batching = Batching { size: 256, threads: 1, takes_blocks: true };
    from.ask(round, None).in_batches(batching, &|batch| locked(&all).extend(batch))?;
    let mut results: Vec<CallResult> = std::mem::take(&mut locked(&all));
    for CallResult { call, reply, .. } in &mut results {
        reply.iter_mut().for_each(|reply| reply.keep_last_turn(&suite.cases[call.case]));
    }
    results.order_by_key(|result| result.call);
    Ok(results)
}

fn of_last_run(suite: &Suite, options: &Options) -> Result<Gathered, Problem> {
    let Suite { found, cases, .. } = suite;
    // The binary can read the last run of a `function` target, but only `cargo test` can call it.
    let is_function = suite.declared_target.as_ref().is_some_and(|it| it.kind() == "function");
    let test = options.cargo_test.map(|of| of(&found.name, &found.path));
    let test = test.or_else(|| is_function.then(CargoTest::default));
    let command = Commands { is_live: suite.live, test, ..found.commands() }.run();
    let problem = |message: String| {
        Problem::at(&Place::file(&found.path), message)
            .help(format!("first run the suite itself, without EVALGATE_MUTANTS: `{command}`"))
    };
    let none = || problem("mutants call no target, and no earlier run has replies to spoil".into());
    let run = options.last_runs.find(found).ok_or_else(none)?;
    let replay = run.replies(suite, &vec![true; cases.len()])?.ok_or_else(none)?;
    let unasked = cases.iter().zip(&replay.by_case).filter(|(_, replies)| replies.is_empty());
    let unasked: Vec<&String> = unasked.map(|(case, _)| &case.id).collect();
    if unasked.len() == cases.len() {
        return Err(none());
    }
    let mut warnings = Vec::from_iter(run.warning());
    if replay.is_of_another_target {
        let message = "the target or its settings have changed, and these replies are from before";
        warnings.push(problem(message.into()));
    }
    if !unasked.is_empty() {
        let count = counted(unasked.len(), "new or changed case");
        warnings
            .push(problem(format!("the last run has no reply to {count}: {}", listed(unasked))));
    }
    let origin = format!("the last run, {}", run.age());
    Ok(Gathered { results: replay.by_case.concat(), origin, warnings })
}
