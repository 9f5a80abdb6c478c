//! A suite is cut down here to the cases that were chosen.

use std::collections::HashSet;

use super::Chosen;
use crate::error::{Problem, Problems};
use crate::outcome::{Partial, Purpose};
use crate::run::ask::{Call, CallResult, Dataset, Round, Side, Source};
use crate::run::plan::Subset;
use crate::suite::Suite;

/// Leaves only the metrics that are to be held against their labels, and nothing to call but a judge.
pub(crate) fn keep_agreements(suite: &mut Suite, metrics: &HashSet<String>) -> Chosen {
    suite.metrics.retain(|declared| metrics.contains(&declared.name));
    suite.gauges.clear();
    suite.cases.clear();
    (suite.target, suite.rival) = (None, None);
    Chosen { replayed: Some(Vec::new()), ..Chosen::new(suite, Vec::new(), Purpose::AgreementTests) }
}

/// What is left calls no rival and makes no verdict on a metric. It keeps its labels only for their own tests.
pub(crate) fn narrow(suite: &mut Suite, chosen: Chosen) -> Result<Subset, Problems> {
    let Chosen { purpose, is_chosen, is_needed, replayed, warnings, doubt, .. } = chosen;
    let is_whole = !is_needed.contains(&false);
    let replies = match replayed {
        None if suite.target.is_none() && !is_whole => Some(read_recorded(suite, &is_needed)?),
        replayed => replayed,
    };
    let ids = |keeps: &dyn Fn(usize) -> bool| -> HashSet<String> {
        (0..is_needed.len()).filter(|&it| keeps(it)).map(|it| suite.cases[it].id.clone()).collect()
    };
    let left_out = ids(&|case| !is_needed[case]);
    let unchosen = ids(&|case| is_needed[case] && !is_chosen[case]).into_iter().collect();
    let partial = Partial { purpose, of: suite.cases.len(), unchosen };

    suite.cases = needed(std::mem::take(&mut suite.cases), &is_needed);
    for declared in &mut suite.metrics {
        declared.covers = needed(std::mem::take(&mut declared.covers), &is_needed);
        declared.is_gated = false;
    }
    suite.rival = None;
    suite.minimal_pairs.clear();
    if partial.purpose != Purpose::AgreementTests {
        suite.calibration = Default::default();
    }
    let unasked = suite.preferences().filter(|_| partial.is_look()).map(|(_, declared)| {
        Problem::new(format!("`{}` is skipped, as it needs a whole run", declared.name))
            .help("run the whole suite")
    });
    let warnings: Vec<Problem> =
        [doubt.into_iter().chain(unasked).collect(), warnings, std::mem::take(&mut suite.warnings)]
            .concat();
    let replies = replies.map(|by_case| renumbered(needed(by_case, &is_needed)));
    Ok(Subset { partial, left_out, replies, warnings })
}

fn needed<T>(items: Vec<T>, is_needed: &[bool]) -> Vec<T> {
    items.into_iter().zip(is_needed).filter_map(|(item, keeps)| keeps.then_some(item)).collect()
}

fn renumbered(by_case: Vec<Vec<CallResult>>) -> Vec<CallResult> {
    let of_case = |(case, results): (usize, Vec<CallResult>)| {
        results.into_iter().map(move |it| CallResult { call: Call { case, ..it.call }, ..it })
    };
    by_case.into_iter().enumerate().flat_map(of_case).collect()
}

/// A dataset's rows are matched with the cases by position, so they are read while all are there.
fn read_recorded(suite: &Suite, is_needed: &[bool]) -> Result<Vec<Vec<CallResult>>, Problems> {
    let mut by_case = vec![Vec::new(); is_needed.len()];
    let mut calls = Round::passes(suite, Side::Own, suite.repeats()).calls;
    calls.retain(|call| is_needed[call.case]);
    Dataset::Rows(suite).deliver(&calls, &mut |result| by_case[result.call.case].push(result))?;
    Ok(by_case)
}
