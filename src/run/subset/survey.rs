//! A survey checks that a look finds what it asks for among all the suites of a run.

use std::collections::BTreeSet;

use super::Chosen;
use crate::error::{Problem, listed, nearest};
use crate::run::look::{By, Look};
use crate::suite::Suite;

/// Refuses the look, or else warns of what it passes over.
pub(crate) fn survey(
    look: &Look,
    suites: impl Iterator<Item = (Suite, Chosen)>,
) -> Result<Vec<Problem>, Problem> {
    let (mut matched, mut near_misses) = (BTreeSet::new(), BTreeSet::new());
    let (mut has_cases, mut without_last_run) = (false, Vec::new());
    let (mut warnings, mut doubts) = (Vec::new(), Vec::new());
    for (Suite { cases, found, .. }, chosen) in suites {
        for by in By::ALL {
            for matches in look.typed(by).iter().flat_map(|typed| by.matches(typed, &cases)) {
                let known = || cases.iter().flat_map(|case| by.names(case));
                if matches.cases.is_empty() {
                    near_misses.extend(similar(matches.name, known).map(|it| (by, it.to_owned())));
                } else {
                    matched.insert((by, matches.name));
                }
            }
        }
        has_cases |= !chosen.is_empty();
        without_last_run.extend(chosen.lacks_last_run.then(|| found.name.clone()));
        if chosen.is_empty() {
            let name = &found.name;
            let named =
                |it: Problem| Problem { message: format!("in `{name}`, {}", it.message), ..it };
            warnings.extend(chosen.warnings.into_iter().map(named));
            doubts.extend(chosen.doubt.map(named));
        }
    }
    for by in By::ALL {
        let mut names = look.typed(by).iter().flat_map(|it| it.split(',')).map(str::trim);
        let Some(name) = names.find(|&name| !matched.contains(&(by, name))) else { continue };
        let known = || near_misses.iter().filter(|it| it.0 == by).map(|it| it.1.as_str());
        let (what, help) = match by {
            By::Id => ("id", "give a case's `id` as reports show it, or a glob like 'refund-*'"),
            By::Tag => ("tag", "give one of the `tags` of a case, or a glob like 'billing-*'"),
        };
        let help = similar(name, known).map_or(help.into(), |it| format!("did you mean `{it}`?"));
        return Err(Problem::new(format!("no case has the {what} `{name}`")).help(help));
    }
    if !without_last_run.is_empty() {
        let message = format!("no last run of {} is kept", listed(&without_last_run));
        let help = "run the whole suite first, without `--failed` and `--replay`";
        warnings.insert(0, Problem::new(message).help(help));
    }
    if has_cases { Ok([warnings, doubts].concat()) } else { Err(refusal(look, warnings, doubts)) }
}

/// Says why a look has no case, although each of its names matches one.
fn refusal(look: &Look, warnings: Vec<Problem>, doubts: Vec<Problem>) -> Problem {
    let refusal = warnings.into_iter().next().unwrap_or_else(|| match look.failed {
        true if look.only.is_empty() && look.tags.is_empty() => {
            Problem::new("no case errored, got worse or missed an assertion in the last run")
                .help("name cases with `--only ID`, or leave out `--failed`")
        }
        _ => Problem::new("no case is chosen by all of these options at once")
            .help("a case must meet each of `--only`, `--tag` and `--failed` that is given"),
    });
    let Some(doubt) = doubts.into_iter().next() else { return refusal };
    Problem { message: format!("{}; {}", refusal.message, doubt.message), ..doubt }
}

fn similar<'k, I: Iterator<Item = &'k str>>(name: &str, known: impl Fn() -> I) -> Option<&'k str> {
    nearest(name, known()).or_else(|| known().find(|it| !name.is_empty() && it.contains(name)))
}
