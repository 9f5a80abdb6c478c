//! The metrics themselves are tested here, on minimal pairs and on people's labels.

use std::collections::BTreeMap;

use super::scheduling::score_many;
use crate::case::{Case, Reply};
use crate::error::Problem;
use crate::metric::Admission;
use crate::order::Order;
use crate::outcome::{Agreement, Constant, Dispute, FooledBy, PairsOutcome};
use crate::stats::{Fixed, kappa, spearman};
use crate::suite::{Labelled, MinimalPair, Suite, SuiteMetric};

/// Each map is keyed by the index of a metric.
pub(crate) struct Trials {
    pub minimal_pairs: BTreeMap<usize, PairsOutcome>,
    pub agreements: BTreeMap<usize, Agreement>,
}

pub(crate) fn try_metrics(suite: &Suite) -> Trials {
    let on_pairs = |(index, declared)| (index, try_on_pairs(declared, &suite.minimal_pairs));
    let on_labels = |(index, declared)| (index, calibrate(declared, &suite.calibration));
    Trials {
        minimal_pairs: suite.tried_on_pairs().map(on_pairs).collect(),
        agreements: suite.calibrated().map(on_labels).collect(),
    }
}

fn score_each(declared: &SuiteMetric, replies: &[(&Case, &Reply)]) -> Vec<Result<Fixed, Problem>> {
    let scores = score_many(declared.metric.as_ref(), replies).into_iter().zip(replies);
    scores
        .map(|(score, (case, _))| match score {
            Ok(score) => Ok(declared.metric.pooling().case_score(&score.tally)),
            Err(why) => Err(Problem::at(&case.place, format!("{}: {why}", declared.name))),
        })
        .collect()
}

fn admits(declared: &SuiteMetric, case: &Case) -> bool {
    declared.metric.admit(case) == Ok(Admission::Scored)
}

fn output(reply: &Reply) -> String {
    reply.output.clone().unwrap_or_default()
}

fn try_on_pairs(declared: &SuiteMetric, pairs: &[MinimalPair]) -> PairsOutcome {
    let mut outcome = PairsOutcome {
        total: 0,
        separated: 0,
        fooled: Vec::new(),
        max_fooled: declared.max_fooled,
        errors: Vec::new(),
    };
    let pairs: Vec<_> = pairs.iter().filter(|pair| admits(declared, &pair.case)).collect();
    let replies: Vec<_> = (pairs.iter())
        .flat_map(|pair| [(&pair.case, &pair.paraphrase), (&pair.case, &pair.flipped)])
        .collect();
    let scores = score_each(declared, &replies);
    for (MinimalPair { case, paraphrase, flipped }, both) in
        pairs.into_iter().zip(scores.chunks_exact(2))
    {
        outcome.total += 1;
        match (both[0].clone(), both[1].clone()) {
            (Err(error), _) | (_, Err(error)) => outcome.errors.push(error),
            (Ok(right), Ok(wrong)) if right > wrong => outcome.separated += 1,
            (Ok(right), Ok(wrong)) if wrong > Fixed::ZERO => outcome.fooled.push(FooledBy {
                place: case.place.clone(),
                reference: case.answers().concat(),
                paraphrase: (output(paraphrase), right),
                flipped: (output(flipped), wrong),
            }),
            _ => {}
        }
    }
    outcome
}

fn calibrate(declared: &SuiteMetric, rows: &[Labelled]) -> Agreement {
    const DISPUTES_KEPT: usize = 5;
    let rows: Vec<&Labelled> = rows.iter().filter(|row| admits(declared, &row.case)).collect();
    let mut errors = Vec::new();
    let replies: Vec<_> = rows.iter().map(|row| (&row.case, &row.reply)).collect();
    let scores: Vec<f64> = (score_each(declared, &replies).into_iter())
        .map(|score| score.map_err(|error| errors.push(error)).unwrap_or_default().get())
        .collect();
    let labels = on_unit_scale(rows.iter().map(|row| row.label).collect());
    let yeses = |values: &[f64]| values.iter().map(|&value| value >= 0.5).collect::<Vec<_>>();
    let uniform = if labels.iter().all(|&label| label == labels[0]) {
        Constant::Labels
    } else {
        Constant::Scores
    };

    let gap = |row: usize| Fixed::from((scores[row] - labels[row]).abs());
    let mut disputed: Vec<usize> =
        (0..rows.len()).filter(|&row| (scores[row] >= 0.5) != (labels[row] >= 0.5)).collect();
    disputed.order_by_key(|&row| -gap(row));
    let dispute = |row: usize| {
        let Labelled { case, reply, label } = rows[row];
        Dispute {
            place: case.place.clone(),
            expected: case.answers().into(),
            output: output(reply),
            score: scores[row].into(),
            label: *label,
        }
    };
    Agreement {
        rows: rows.len(),
        spearman: spearman(&scores, &labels).map(Fixed::from).ok_or(uniform),
        kappa: kappa(&yeses(&scores), &yeses(&labels))
            .filter(|_| uniform != Constant::Labels)
            .map(Fixed::from),
        min: declared.min_agreement,
        disputes: disputed.into_iter().take(DISPUTES_KEPT).map(dispute).collect(),
        errors,
    }
}

/// Labels on another scale, such as 1 to 5, are spread over 0 to 1, so that its upper half is a yes.
fn on_unit_scale(labels: Vec<f64>) -> Vec<f64> {
    let (least, most) = labels
        .iter()
        .fold((f64::MAX, f64::MIN), |(least, most), &label| (least.min(label), most.max(label)));
    if (least >= 0.0 && most <= 1.0) || least == most {
        return labels;
    }
    labels
        .into_iter()
        .map(|label| (label / 2.0 - least / 2.0) / (most / 2.0 - least / 2.0))
        .collect()
}
