//! Which suites a run takes, and how each is loaded for it.

use super::Options;
use super::last_run::is_free_to_score;
use super::subset::{choose, survey};
use crate::against;
use crate::commands::leave_to_cargo;
use crate::error::{Problem, Problems};
use crate::suite::{self, Found, Registry, Search, Suite};

/// Returns what `search` finds, and under `--against` the suites that the branch removed.
pub(crate) fn suites_to_run(search: &Search, options: &Options) -> Result<Vec<Found>, Problems> {
    let (found, mut problems) = search.scan();
    let missing = suite::missing(search, &found);
    if !missing.is_empty() {
        problems.extend(missing);
        return Err(problems);
    }
    let found = problems.or(found);
    let Some(reference) = &options.against else { return found };
    let removed = against::removed(reference, search, found.as_deref().unwrap_or_default())?;
    let is_gone = |found: &Found| found.removed_with.is_some() || !found.path.exists();
    match found {
        Err(_) if !removed.is_empty() && removed.iter().all(is_gone) => Ok(removed),
        found => Ok([found?, removed].concat()),
    }
}

/// Before any call, refuses the look that `options` ask for, or warns of what it passes over.
pub(crate) fn check_look(
    suites: &[Found],
    registry: Registry<'_>,
    options: &Options,
) -> Result<Vec<Problem>, Problems> {
    let Some(look) = &options.look else { return Ok(Vec::new()) };
    let (mut unloaded, mut unread) = (Problems::default(), Ok(()));
    let loaded = suites.iter().filter_map(|found| unloaded.keep(load(found, registry, options)));
    let chosen = loaded.map_while(|suite| {
        let chosen = choose(&suite, look, &options.last_runs).map_err(|it| unread = Err(it));
        Some((suite, chosen.ok()?))
    });
    let surveyed = survey(look, chosen);
    // What the look asks for may be in a suite that did not load.
    unread.and(surveyed.or_else(|refusal| unloaded.or(()).and(Err(refusal.into()))))
}

pub(super) fn load(
    found: &Found,
    registry: Registry<'_>,
    options: &Options,
) -> Result<Suite, Problems> {
    let loaded = suite::load(found, registry);
    let suite = loaded.or_else(|problems| match registry {
        Registry::Binary if options.has_one_test() => without_harness(found, options, problems),
        _ => Err(problems),
    })?;
    let costs_nothing =
        options.look.as_ref().is_some_and(|it| it.replay) && is_free_to_score(&suite);
    Ok(Suite { live: suite.live && !costs_nothing, ..suite })
}

/// The binary can pass by a suite that names Rust code, or use its last run if that code is only its target.
/// Otherwise it gives the `problems` of loading it, with a hint that keeps the look or the mutants.
fn without_harness(
    found: &Found,
    options: &Options,
    mut problems: Problems,
) -> Result<Suite, Problems> {
    let Ok(suite) = suite::load(found, Registry::Unknown) else { return Err(problems) };
    let look = options.look.as_ref();
    let is_replayed = look.map_or(suite.cassette.is_none(), |look| look.replay)
        && !suite.metrics.iter().any(|it| it.metric.is_users());
    let is_passed_by =
        |look| choose(&suite, look, &options.last_runs).is_ok_and(|it| it.is_empty());
    if suite.unseen_cases.is_none() && (is_replayed || look.is_some_and(is_passed_by)) {
        return Ok(suite);
    }
    let whole_run = Some(leave_to_cargo(&found.path));
    let live = if options.live && !options.mutants { "EVALGATE_LIVE=1 " } else { "" };
    let variables = look.map_or("EVALGATE_MUTANTS=1".into(), |look| look.as_variables());
    for problem in problems.kept.iter_mut().filter(|it| it.help == whole_run) {
        problem.help = Some(format!("in its crate, run `{live}{variables} cargo test`"));
    }
    Err(problems)
}
