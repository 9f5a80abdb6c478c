//! This module warns of a target that says the same to every case, as one does that is down.

use crate::case::{Case, Part, Reply};
use crate::error::Problem;
use crate::metric::Scheduling;
use crate::run::score::CaseReplies;
use crate::suite::{Suite, SuiteMetric};
use crate::text::{counted, excerpt, is_blank};

/// With fewer different inputs, equal outputs are no surprise.
const FEWEST_INPUTS: usize = 3;
const MOST_TRIED: usize = 50;

/// `replies` are those of the suite's cases. One output may be right for all, as a set refusal is,
/// so there is no warning if a metric asks for it.
pub(super) fn all_alike(suite: &Suite, replies: &[CaseReplies]) -> Option<Problem> {
    let sound = suite.cases.iter().zip(replies).flat_map(|(case, replies)| {
        replies.iter().filter(|it| it.error.is_none()).map(move |it| (case, &it.reply))
    });
    let output = sound.clone().next()?.1.output()?;
    let (mut inputs, mut count) = (Vec::new(), 0);
    for (case, other) in sound {
        // An agent that calls tools may well say the same each time, or nothing.
        let text =
            other.output().filter(|_| !suite.reads_tool_calls || other.tool_calls().is_empty());
        text.filter(|text| text.trim() == output.trim())?;
        count += 1;
        if inputs.len() < FEWEST_INPUTS && !inputs.contains(&&case.input) {
            inputs.push(&case.input);
        }
    }
    let readers = || suite.metrics.iter().filter(|it| it.metric.role().part() == Part::Output);
    let is_right = is_blank(output) && suite.cases.iter().all(Case::is_unanswerable);
    if inputs.len() < FEWEST_INPUTS
        || is_right
        || readers().next().is_none()
        || readers().any(|declared| asks_for(declared, &suite.cases, output))
    {
        return None;
    }
    let words = output.split_whitespace().take(80).collect::<Vec<_>>().join(" ");
    let shown =
        if words.is_empty() { "empty".into() } else { format!("`{}`", excerpt(&words, 80)) };
    let message =
        format!("all replies are alike: in {} the output is {shown}", counted(count, "call"));
    Some(Problem::new(message).help(
        "check that the target works; if this output is right, ask for its words under `metrics`, like `contains: {value: …}`",
    ))
}

/// Checks whether the metric tells `output` both from nothing and from nonsense of its shape.
fn asks_for(declared: &SuiteMetric, cases: &[Case], output: &str) -> bool {
    let metric = &declared.metric;
    // Neither a service nor the user's code is asked about outputs that nobody gave.
    if metric.scheduling() != Scheduling::Pure || metric.is_users() {
        return false;
    }
    let scrambled = |character: char| match character {
        '7' => '1',
        'q' | 'Q' => 'z',
        _ if character.is_numeric() => '7',
        _ if character.is_alphabetic() => 'q',
        _ => character,
    };
    let replies =
        [output.into(), String::new(), output.chars().map(scrambled).collect()].map(Reply::new);
    let covered = cases.iter().zip(&declared.covers).filter(|(_, covered)| **covered);
    covered.take(MOST_TRIED).any(|(case, _)| {
        let value = |reply| {
            let tally = metric.score(case, reply).ok()?.tally;
            Some(metric.pooling().case_score(&tally))
        };
        let [real, nothing, nonsense] = replies.each_ref().map(value);
        real != nothing && real != nonsense
    })
}
