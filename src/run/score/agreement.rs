//! Measures how well a metric agrees with people's labels.

use super::scheduling::score_many;
use crate::client::Secrets;
use crate::error::Problem;
use crate::metric::{ASSERTIONS, Scheduling, Score};
use crate::order::Order;
use crate::outcome::{Agreement, Disagreement, Unmeasured};
use crate::stats::{Counts, Fixed, spearman};
use crate::suite::{Labelled, Subject, Suite, SuiteMetric, Trial};
use crate::threads::map_in_order;

/// A row whose scoring errors counts towards `max_errors`, and is in no figure.
pub(super) fn measure(suite: &Suite, declared: &SuiteMetric) -> Agreement {
    let has_files = suite.calibration.missing.is_empty();
    let trials = if has_files { suite.calibration.trials(declared) } else { Vec::new() };
    let (mut scores, mut labels, mut verdicts) = (Vec::new(), Vec::new(), Vec::new());
    let is_yes = |value: f64| value >= 0.5;
    // A tie does not say that the output is the better one.
    let says_yes = |score: f64| if declared.is_preference() { score == 1.0 } else { is_yes(score) };
    let (mut disagreements, mut errors) = (Vec::new(), Vec::new());
    for (Trial { row, metric, label }, scored) in trials.iter().zip(score_all(declared, &trials)) {
        let Score { tally, note, .. } = match scored {
            Ok(scored) => scored,
            Err(why) => {
                let message = suite.secrets.hidden(&format!("{}: {why}", declared.name));
                errors.push(Problem::at(&row.case.place, message));
                continue;
            }
        };
        let score = metric.pooling().case_score(&tally);
        scores.push(score.get());
        labels.push(*label);
        verdicts.push((row.digest(&declared.name), says_yes(score.get())));
        if says_yes(score.get()) != is_yes(*label) {
            let reason = note.map(|note| note.to_string());
            let gap = Fixed::from((score.get() - label).abs());
            disagreements.push((gap, disagreement(row, score, reason, &suite.secrets)));
        }
    }
    disagreements.order_by_key(|(gap, _)| -*gap);
    let counts = Counts::of(labels.iter().zip(&scores).map(|(&a, &b)| (is_yes(a), says_yes(b))));
    let why = match labels.first() {
        None if !has_files => Unmeasured::NoFile,
        None => Unmeasured::NoLabels,
        Some(first) if labels.iter().all(|label| label == first) => Unmeasured::LabelsAlike,
        Some(_) => Unmeasured::ScoresAlike,
    };
    Agreement {
        rows: scores.len(),
        spearman: spearman(&scores, &labels).map(Fixed::from).ok_or(why),
        kappa: counts.kappa().filter(|_| why == Unmeasured::ScoresAlike).map(Fixed::from),
        counts,
        min: declared.min_agreement,
        disagreements: disagreements.into_iter().map(|(_, it)| it).collect(),
        verdicts,
        errors,
    }
}

fn score_all(declared: &SuiteMetric, trials: &[Trial<'_>]) -> Vec<Result<Score, String>> {
    let replies: Vec<_> = trials.iter().map(|it| (&it.row.case, &it.row.reply)).collect();
    let (Scheduling::Calls { at_once }, ASSERTIONS) =
        (declared.metric.scheduling(), &*declared.kind)
    else {
        return score_many(declared.metric.as_ref(), &replies);
    };
    // Each sentence has a metric of its own, and they share one judge.
    let score = |row: usize| score_many(trials[row].metric, &replies[row..=row]);
    let mut scores = Vec::new();
    map_in_order(at_once.min(trials.len()), 0..trials.len(), score, |it| scores.extend(it));
    scores
}

fn disagreement(
    Labelled { case, reply, subject, label }: &Labelled,
    score: Fixed,
    reason: Option<String>,
    secrets: &Secrets,
) -> Disagreement {
    Disagreement {
        place: case.place.clone(),
        rubric: if let Subject::Rubric(it) = subject { Some(secrets.hidden(it)) } else { None },
        input: secrets.hidden(&case.input.clone().into_text().text()),
        expected: case.answers().iter().map(|answer| secrets.hidden(answer)).collect(),
        output: secrets.hidden(&reply.shown().unwrap_or_default()),
        other: case.other_output().map(|other| secrets.hidden(other)),
        score,
        label: label.value().unwrap_or_default(),
        reason: reason.map(|reason| secrets.hidden(&reason)),
    }
}
