//! `evalgate check`.

use super::cost::cost;
use super::forecast::Forecast;
use super::{Console, Exit, Paths};
use crate::baseline::Scores;
use crate::commands::cargo_test;
use crate::dataset::quote_lines;
use crate::error::{Problem, Problems};
use crate::suite::{self, Found, Registry, Suite};
use crate::text::{counted, plain};

pub(super) fn check(paths: &Paths, console: Console) -> Result<Exit, Problems> {
    let mut exit = Exit::Passed;
    let search = paths.search()?;
    let suites = search.find()?;
    let missing = suite::missing(&search, &suites);
    if !missing.is_empty() {
        console.complain(&missing);
        console.note("\n");
        exit = Exit::Unusable;
    }
    // The entries of a matrix share most of their file, and so most of its problems.
    let mut said: Vec<Problem> = Vec::new();
    for found in suites {
        if found.entry.as_ref().is_none_or(|entry| entry.position == 0) {
            said.clear();
        }
        let mut news = |problems: &[Problem]| {
            let new: Vec<_> = problems.iter().filter(|it| !said.contains(it)).cloned().collect();
            said.extend(new.clone());
            new
        };
        let state = match check_one(&found) {
            Ok(Checked { size, forecast, warnings }) => {
                console.warn(&found.name, &news(&warnings));
                let forecast: String = forecast.iter().map(|line| format!("\n  {line}")).collect();
                let warnings = counted(warnings.len(), "warning");
                format!("{} ({size}, {warnings}){forecast}", console.out.good("ok"))
            }
            Err(problems) => {
                let new = Problems { kept: news(&problems.kept), ..problems.clone() };
                if !new.is_empty() {
                    console.complain(&new);
                    console.note("\n");
                }
                exit = Exit::Unusable;
                console.out.bad(counted(problems.kept.len() + problems.dropped, "error"))
            }
        };
        console.print(&format!("{}: {state}\n", plain(&found.name)))?;
    }
    Ok(exit)
}

struct Checked {
    size: String,
    /// What a run will cost, and under `repeats: auto` what it will catch.
    forecast: Vec<String>,
    warnings: Vec<Problem>,
}

fn check_one(found: &Found) -> Result<Checked, Problems> {
    let mut suite = suite::load(found, Registry::Unknown)?;
    suite.follow_baseline(false);
    if let Some(problem) = suite.needs_a_harness() {
        let command = cargo_test(&found.path);
        let help = format!("the suite's settings are valid; `{command}` checks its cases");
        let mut warnings = vec![problem.help(help)];
        quote_lines(&mut warnings);
        return Ok(Checked { size: "cases not checked".into(), forecast: Vec::new(), warnings });
    }
    let mut warnings = [suite.warnings.clone(), suite::smells(&suite)].concat();
    let mut baseline = Scores::default();
    match suite.has_baseline().then(|| suite.baseline().sound()) {
        Some(Ok(Some(scores))) => baseline = scores,
        Some(Err(problem)) => warnings.push(problem),
        _ => {}
    }
    quote_lines(&mut warnings);
    let size =
        format!("{}, {}", counted(suite.cases.len(), "case"), counted(suite.tests().len(), "test"));
    let forecast = forecast(&suite, &baseline);
    Ok(Checked { size, forecast, warnings })
}

fn forecast(suite: &Suite, baseline: &Scores) -> Vec<String> {
    let forecasts =
        if suite.run.is_auto() { Forecast::all(suite, baseline, None) } else { Vec::new() };
    let shares = forecasts.iter().filter(|it| !it.declared.metric.pooling().is_lower_better());
    let drop = |forecast: &Forecast<'_>| {
        let name = plain(&forecast.declared.name);
        forecast
            .smallest_drop()
            .map_or(format!("no drop in {name}"), |drop| format!("a drop of {drop:.3} in {name}"))
    };
    let drops = shares.map(drop).reduce(|drops, drop| format!("{drops}, {drop}"));
    let is_guessed = forecasts.iter().any(|forecast| forecast.assumed_noise.is_some());
    let caveat = if is_guessed { " (a guess, until there is a baseline)" } else { "" };
    let cost = cost(suite, &forecasts).map(|cost| format!("costs {cost}"));
    cost.into_iter().chain(drops.map(|drops| format!("catches {drops}{caveat}"))).collect()
}
