//! Every case that changed, and the ones that hold the scores down.

use super::Arguments;
use crate::outcome::{CaseOutcome, CaseResult, MetricOutcome, Outcome};
use crate::report::close_up::CloseUp;
use crate::report::{self, and_more};
use crate::setting::choice;
use crate::stats::Fixed;
use crate::text::{counted, plain};

choice! {
    /// A case is listed under the first of these that applies.
    #[derive(PartialOrd, Ord)]
    enum Group {
        Errored = "errored",
        Worse = "got worse",
        Better = "got better",
        LostToRival = "lost to the rival",
        Short = "short of full marks",
    }
}

impl Group {
    /// The case's group, and a sort key that puts the most important case first.
    fn of(case: &CaseOutcome, metrics: &[MetricOutcome]) -> Option<(Self, Fixed)> {
        let leads = |other: Option<&CaseResult>| -> Vec<Fixed> {
            (metrics.iter().enumerate())
                .filter_map(|(index, metric)| metric.gain(index, other?, &case.now))
                .filter(|&lead| lead != Fixed::ZERO)
                .collect()
        };
        let sum = |parts: &[Fixed]| Fixed(parts.iter().map(|part| part.0).sum());
        let has_loss = |parts: &[Fixed]| parts.iter().any(|&part| part < Fixed::ZERO);
        let (changes, against_rival) = (leads(case.before()), leads(case.rival.as_deref()));
        let short: Vec<Fixed> = (case.now.scores.iter().zip(metrics))
            .filter_map(|(&score, metric)| Some(metric.pooling.merit(score?) - Fixed::ONE))
            .collect();
        if case.now.error.is_some() {
            Some((Self::Errored, Fixed::ZERO))
        } else if has_loss(&changes) || case.assertions().iter().any(|it| it.has_broken) {
            Some((Self::Worse, sum(&changes)))
        } else if !changes.is_empty() {
            Some((Self::Better, -sum(&changes)))
        } else if has_loss(&against_rival) {
            Some((Self::LostToRival, sum(&against_rival)))
        } else {
            has_loss(&short).then(|| (Self::Short, sum(&short)))
        }
    }
}

pub(super) fn list(close_up: CloseUp<'_>, outcome: &Outcome, arguments: &Arguments) -> Vec<String> {
    const LOWEST_SHOWN: usize = 5;
    let CloseUp { results, paint, .. } = close_up;
    let mut lines = vec![report::summary(outcome, paint)];
    lines.extend(changes_to_the_suite(close_up));
    let grouped = |case| Some((Group::of(case, &results.metrics)?, case));
    let mut listed: Vec<_> = results.cases.iter().filter_map(grouped).collect();
    listed.sort_by_key(|(key, _)| *key);
    for cases in listed.chunk_by(|a, b| a.0.0 == b.0.0) {
        let group = cases[0].0.0;
        let is_cut = group == Group::Short && !arguments.cases && cases.len() > LOWEST_SHOWN;
        let title = format!("---- {} {group} ----", counted(cases.len(), "case"));
        lines.push(paint.strong(title) + "\n");
        for (_, case) in &cases[..if is_cut { LOWEST_SHOWN } else { cases.len() }] {
            lines.push(close_up.heading(case));
            lines.push(close_up.in_brief(case).join("\n") + "\n");
        }
        if let Some(more) = and_more(cases.len(), LOWEST_SHOWN).filter(|_| is_cut) {
            let command = paint.action(format!("{} --cases", arguments.command()));
            lines.push(format!("{more}: {command}\n"));
        }
    }
    let command = paint.action(format!("{} ID", arguments.command()));
    lines.push(format!("One case in full, and how it got its scores: {command}"));
    lines
}

/// Lists every change to the suite. A failure names only the first few.
fn changes_to_the_suite(CloseUp { results, paint, .. }: CloseUp<'_>) -> Vec<String> {
    let Some(Ok(changes)) = results.baseline.as_ref().map(|baseline| &baseline.changes) else {
        return Vec::new();
    };
    let line = |(title, names): (String, &[String])| {
        format!("{} {}\n", paint.strong(format!("{title}:")), plain(&names.join(", ")))
    };
    report::changes::titled(changes).into_iter().map(line).collect()
}
