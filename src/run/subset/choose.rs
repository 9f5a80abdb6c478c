//! This module picks the cases that a look takes, and under `--replay` their replies.

use std::collections::HashSet;

use crate::case::Case;
use crate::error::{Problem, Problems, listed};
use crate::metric::Role;
use crate::outcome::{Outcome, Purpose};
use crate::run::ask::{CallResult, Replay};
use crate::run::last_run::{LastRun, LastRuns, is_kept};
use crate::run::look::{By, Look};
use crate::run::unpaid::UnpaidRun;
use crate::suite::Suite;
use crate::text::counted;

/// Each list has an item for each of the suite's cases.
pub(crate) struct Chosen {
    pub purpose: Purpose,
    pub is_chosen: Vec<bool>,
    /// A case is needed if it is chosen, or if a chosen case cannot be asked or scored without it.
    pub is_needed: Vec<bool>,
    pub replayed: Option<Vec<Vec<CallResult>>>,
    pub warnings: Vec<Problem>,
    pub lacks_last_run: bool,
    /// The last run, which the look goes by, may not show the system as it is now.
    pub doubt: Option<Problem>,
}

impl Chosen {
    pub fn new(suite: &Suite, is_chosen: Vec<bool>, purpose: Purpose) -> Self {
        let mut is_needed = is_chosen.clone();
        for case in (0..suite.cases.len()).filter(|&case| is_chosen[case]) {
            is_needed[case - suite.cases[case].earlier_turns()..case].fill(true);
            other_half(suite, case).into_iter().for_each(|other| is_needed[other] = true);
        }
        let (replayed, warnings, doubt) = Default::default();
        Self { purpose, is_chosen, is_needed, replayed, warnings, doubt, lacks_last_run: false }
    }

    pub fn is_empty(&self) -> bool {
        !self.is_chosen.contains(&true)
    }

    fn without_last_run(suite: &Suite, purpose: Purpose) -> Self {
        Self { lacks_last_run: true, ..Self::new(suite, vec![false; suite.cases.len()], purpose) }
    }

    /// Leaves out the cases that the last run did not ask as they now are.
    fn replaying(mut self, suite: &Suite, replay: Replay) -> Self {
        let Replay { mut by_case, is_of_another_target } = replay;
        let (fewest, mut left_out) = (suite.fewest_passes(), Vec::new());
        for case in 0..by_case.len() {
            // A pair is scored repeat by repeat.
            let of_other = other_half(suite, case).map_or(usize::MAX, |it| by_case[it].len());
            by_case[case].truncate(of_other);
            if by_case[case].len() < fewest {
                left_out.extend(self.is_chosen[case].then_some(&suite.cases[case].id));
                (self.is_chosen[case], self.is_needed[case]) = (false, false);
            }
        }
        if !left_out.is_empty() {
            let message = format!(
                "`--replay` leaves out {} that the last run did not ask, or not with this input or this often: {}",
                counted(left_out.len(), "case"),
                listed(left_out)
            );
            let help = "name them with `--only`, and without `--replay`, to call the target";
            self.warnings.push(Problem::new(message).help(help));
        }
        if is_of_another_target {
            let message =
                "the target or its settings have changed, and these replies are from before";
            self.warnings
                .push(Problem::new(message).help("leave out `--replay` to try the change"));
        }
        Self { replayed: Some(by_case), ..self }
    }
}

/// Finds the other half of a negation pair, if a metric scores the two together.
fn other_half(suite: &Suite, position: usize) -> Option<usize> {
    let is_negated = suite.cases[position].pair.as_ref()?.is_negated_half;
    let has_pairs = suite.metrics.iter().any(|declared| declared.metric.role() == Role::Pair);
    has_pairs.then(|| if is_negated { position - 1 } else { position + 1 })
}

pub(crate) fn choose(suite: &Suite, look: &Look, last_runs: &LastRuns) -> Result<Chosen, Problems> {
    let purpose = |replayed| Purpose::Look { replayed, is_of_every_case: look.takes_every_case() };
    let mut is_chosen = vec![true; suite.cases.len()];
    for by in By::ALL.into_iter().filter(|&by| !look.typed(by).is_empty()) {
        let matches = look.typed(by).iter().flat_map(|typed| by.matches(typed, &suite.cases));
        let matched: HashSet<usize> = matches.flat_map(|it| it.cases).collect();
        is_chosen.iter_mut().zip(0..).for_each(|(it, case)| *it &= matched.contains(&case));
    }
    let takes_failed = look.failed && is_chosen.contains(&true);
    if takes_failed {
        let last = match is_kept(suite) {
            true => UnpaidRun::last(&suite.found, last_runs)?,
            false => UnpaidRun::of(&suite.found, last_runs, false)?,
        };
        let Some(UnpaidRun { outcome, .. }) = last else {
            return Ok(Chosen::without_last_run(suite, purpose(None)));
        };
        is_chosen.iter_mut().zip(failed(&suite.cases, &outcome)).for_each(|(it, has)| *it &= has);
    }
    let mut chosen = Chosen::new(suite, is_chosen, purpose(None));
    let takes_replies = look.replay && suite.has_external_target() && !chosen.is_empty();
    let reads_last_run = takes_replies || (takes_failed && is_kept(suite));
    let run = reads_last_run.then(|| last_runs.find(&suite.found)).flatten();
    chosen.doubt = run.as_ref().and_then(LastRun::warning);
    if !takes_replies {
        return Ok(chosen);
    }
    let replay = run.as_ref().map(|run| run.replies(suite, &chosen.is_needed)).transpose()?;
    Ok(match run.zip(replay.flatten()) {
        Some((run, replay)) => {
            Chosen { purpose: purpose(Some(run.age())), ..chosen.replaying(suite, replay) }
        }
        None => Chosen::without_last_run(suite, purpose(None)),
    })
}

/// Tells whether each case failed in `last`. One that was renamed since is followed by its input.
fn failed(cases: &[Case], last: &Outcome) -> Vec<bool> {
    let Some(results) = last.results() else { return vec![false; cases.len()] };
    let ids: HashSet<&str> = cases.iter().map(|case| case.id.as_str()).collect();
    let gone = results.cases.iter().filter(|case| !ids.contains(case.id.as_str()));
    let inputs: HashSet<_> =
        gone.filter(|case| results.fault(case).is_some()).map(|case| case.input.text()).collect();
    let has_failed = |case: &Case| match results.case(&case.id) {
        Some(earlier) => results.fault(earlier).is_some(),
        None => inputs.contains(&case.input.text()),
    };
    cases.iter().map(has_failed).collect()
}
