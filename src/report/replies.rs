//! What a run spent, and what its replies show beyond the verdicts.

use super::figures::{shown, shown_all};
use crate::case::Spend;
use crate::gate::Verdict;
use crate::outcome::{CaseOutcome, CaseResult, MetricOutcome, Results};
use crate::stats::Fixed;
use crate::text::{counted, plain, thousands};

pub(super) fn remarks(results: &Results) -> Vec<String> {
    let last = [excused_misses, could_have_missed, looks_better, spent].map(|it| it(results));
    broken_in_a_pass(results).into_iter().chain(last.into_iter().flatten()).collect()
}

/// Words a case's change over several replies: "was right in 8 of 8 replies and is now right in 0 of
/// 8".
pub(super) fn then_and_now(case: &CaseOutcome, metric: usize) -> Option<String> {
    let (before, now) = (case.before()?, case.compared());
    let (was, is) = (before.replies.as_deref()?.count, now.replies.as_deref()?.count);
    Some(match right(before, metric).zip(right(now, metric)) {
        Some((then, now)) => {
            format!("was right in {then} of {was} replies and is now right in {now} of {is}")
        }
        None => {
            let (then, now) = (before.scores[metric]?, now.scores[metric]?);
            format!("scored {then:.2} over {was} replies and now scores {now:.2} over {is}")
        }
    })
}

/// Words a case's score over several replies: "is right in 3 of 8 replies".
pub(super) fn how_often_right(case: &CaseOutcome, metric: usize) -> Option<String> {
    let (right, of) = (right(&case.now, metric)?, case.now.replies.as_deref()?.count);
    Some(format!("is right in {right} of {of} replies"))
}

fn right(result: &CaseResult, metric: usize) -> Option<usize> {
    result.replies.as_deref()?.right[metric]
}

pub(super) fn spent(results: &Results) -> Option<String> {
    let spending = results.spending?;
    let describe = |Spend { calls, input_tokens, output_tokens }: Spend, note: &str| {
        let [input, output] = [input_tokens, output_tokens].map(|it| thousands(it as usize));
        let tokens = (input_tokens > 0 || output_tokens > 0)
            .then(|| format!(", {input} tokens in and {output} out"));
        format!("{}{note}{}", counted(calls, "call"), tokens.unwrap_or_default())
    };
    let each = spending.target.calls as f64 / results.cases.len() as f64;
    let each = if results.is_auto { format!(" ({each:.1} a case)") } else { String::new() };
    let parts = [
        ("", spending.target, &*each),
        ("the rival ", spending.rival, ""),
        ("the judge ", spending.judge, ""),
    ];
    let parts = parts.into_iter().filter(|(_, spend, _)| spend.calls > 0);
    let parts: Vec<_> =
        parts.map(|(who, spend, note)| who.to_owned() + &describe(spend, note)).collect();
    (!parts.is_empty()).then(|| format!("spent: {}", parts.join("; ")))
}

/// The metrics that `repeats: auto` found to hold, by their index.
fn held(results: &Results) -> impl Iterator<Item = (usize, &MetricOutcome)> {
    results.metrics.iter().enumerate().filter(|(_, metric)| {
        metric
            .decision()
            .is_some_and(|it| it.chance.is_some() && it.verdict == Verdict::Held && it.passes())
    })
}

/// Reports assertions that missed in too few replies to fail the implied threshold.
fn excused_misses(results: &Results) -> Option<String> {
    let metric = results.metrics.iter().position(|metric| metric.is_implied)?;
    let mut misses = results.cases.iter().filter_map(|case| {
        Some((case, case.assertions().iter().find(|assertion| !assertion.holds())?))
    });
    let (case, assertion) = misses.next().filter(|_| results.meets_threshold(metric))?;
    let others = match misses.count() {
        0 => String::new(),
        more => format!("; {} missed one too", counted(more, "more case")),
    };
    Some(format!(
        "`{}` missed `{}` in {:.0}% of its replies, too few to fail{others}",
        shown(&case.id),
        shown(&assertion.text),
        100.0 * (1.0 - assertion.held.get())
    ))
}

fn could_have_missed(results: &Results) -> Option<String> {
    if results.metrics.iter().filter_map(MetricOutcome::decision).any(|it| !it.passes()) {
        return None;
    }
    let drop = |(_, metric): (usize, &MetricOutcome)| {
        let name = plain(&metric.name);
        Some(match metric.decision()?.chance.as_ref()?.detectable_drop {
            Some(drop) => format!("a drop under {drop:.3} in {name}"),
            None => format!("any drop in {name}"),
        })
    };
    let drops: Vec<String> = held(results).filter_map(drop).collect();
    (!drops.is_empty()).then(|| format!("this pass could have missed {}", drops.join(", ")))
}

/// A metric can hold although a case is broken, if others gained or the suite is large.
fn broken_in_a_pass(results: &Results) -> Vec<String> {
    const MOST_SHOWN: usize = 3;
    let mut broken: Vec<(&String, usize)> = Vec::new();
    for (index, metric) in held(results) {
        let chance = metric.decision().and_then(|decision| decision.chance.as_ref());
        broken.extend(chance.into_iter().flat_map(|chance| &chance.broken).map(|id| (id, index)));
    }
    broken.sort();
    broken.dedup_by_key(|(id, _)| *id);
    let line = |&(id, metric): &(&String, usize)| {
        let name = plain(&results.metrics[metric].name);
        Some(format!(
            "{name} held, but `{}` {}",
            shown(id),
            then_and_now(results.case(id)?, metric)?
        ))
    };
    let mut lines: Vec<String> = broken.iter().take(MOST_SHOWN).filter_map(line).collect();
    let others: Vec<_> = broken.iter().skip(MOST_SHOWN).map(|(id, _)| id).collect();
    if !others.is_empty() && !lines.is_empty() {
        lines.push(format!("also worse in every reply: {}", shown_all(&others, ", ")));
    }
    lines
}

/// A run asks for no more replies to confirm a gain, so the user has to accept it.
fn looks_better(results: &Results) -> Option<String> {
    const RARE: Fixed = Fixed(10_000);
    let is_up = |metric: &MetricOutcome| {
        metric.decision().is_some_and(|decision| {
            decision.comparison.delta > decision.policy.min_drop
                && decision.chance.as_ref().is_some_and(|it| !it.is_steady && it.p_chance <= RARE)
        })
    };
    let (_, metric) = held(results).find(|(_, metric)| is_up(metric))?;
    let is_open = results.baseline.as_ref().is_some_and(|baseline| !baseline.is_accepted);
    is_open.then(|| {
        let name = plain(&metric.name);
        format!("{name} looks better; to make that the baseline, record it with --accept or EVALGATE_ACCEPT=1")
    })
}
