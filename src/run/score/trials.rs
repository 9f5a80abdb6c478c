//! The metrics themselves are tested here, on minimal pairs and on people's labels.

use std::collections::BTreeMap;

use super::agreement;
use super::scheduling::score_many;
use crate::case::{Case, Reply};
use crate::error::Problem;
use crate::outcome::{Agreement, FooledBy, PairsOutcome};
use crate::stats::Fixed;
use crate::suite::{MinimalPair, Suite, SuiteMetric};

/// Each map is keyed by the index of a metric.
pub(crate) struct Trials {
    pub minimal_pairs: BTreeMap<usize, PairsOutcome>,
    pub agreements: BTreeMap<usize, Agreement>,
}

pub(crate) fn try_metrics(suite: &Suite) -> Trials {
    let on_pairs = |(index, declared)| (index, try_on_pairs(declared, &suite.minimal_pairs));
    let on_labels = |(index, declared)| (index, agreement::measure(suite, declared));
    let is_due = |(_, it): &(usize, &SuiteMetric)| {
        suite.calibration.tests(it)
            || (suite.calibration.is_in_files && suite.has_agreement_test(it))
    };
    Trials {
        minimal_pairs: suite.tried_on_pairs().map(on_pairs).collect(),
        agreements: suite.metrics.iter().enumerate().filter(is_due).map(on_labels).collect(),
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
    let pairs: Vec<_> = pairs.iter().filter(|pair| declared.metric.admits(&pair.case)).collect();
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
