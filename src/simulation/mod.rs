//! The gate on bare scores, for `examples/simulate`. Not for other callers: it may change.
#![allow(missing_docs)]

pub mod auto;
pub mod preference;

use crate::baseline::{Column, Row, Scores};
use crate::case::Tally;
use crate::document::yaml;
use crate::error::{Place, Problems};
use crate::gate::{self, Pairing, Policy, PowerModel, Regression, Verdict, compare, decide};
use crate::metric::{ASSERTIONS, Pooling};
use crate::setting::Setting;

/// The policies of a suite's metrics.
pub struct Gate(Vec<Policy>);

/// One case of a run.
#[derive(Clone)]
pub struct Case {
    pub cluster: usize,
    /// One for each metric; `None` where it does not score the case.
    pub scores: Vec<Option<f64>>,
}

/// What the gate made of one metric.
pub struct Decision(gate::Decision);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Mean,
    MeanOfPairs,
    MicroF1,
    Bleu,
    Assertions,
}

impl Figure {
    fn column(self, index: usize) -> Column {
        let pooling = match self {
            Self::Mean | Self::MeanOfPairs | Self::Assertions => Pooling::Mean,
            Self::MicroF1 => Pooling::MicroF1,
            Self::Bleu => Pooling::Bleu,
        };
        let signature = String::from(if self == Self::Assertions { ASSERTIONS } else { "" }).into();
        Column {
            name: format!("{index:03}"),
            pooling,
            of_pairs: self == Self::MeanOfPairs,
            signature,
        }
    }
}

/// The defaults under each YAML text of `regression` in turn.
fn policy(layers: &[&str]) -> Result<Policy, String> {
    let lay = |policy: Policy, text: &&str| -> Result<Policy, Problems> {
        Ok(policy.with(Some(&Regression::read(&yaml::parse(text, &Place::file("regression"))?)?)))
    };
    layers.iter().try_fold(Policy::default(), lay).map_err(|problems| problems.to_string())
}

impl Gate {
    /// From the YAML under `regression` in a suite, and in each of its metrics.
    pub fn new(suite: &str, metrics: &[&str]) -> Result<Self, String> {
        let policies = metrics.iter().map(|metric| policy(&[suite, metric]));
        policies.collect::<Result<_, _>>().map(Self)
    }

    /// Compares two runs of the same cases. Leaves out a metric that scores none.
    pub fn decide(&self, before: &[Case], now: &[Case]) -> Vec<Decision> {
        let (before, now) = (self.scores(before), self.scores(now));
        let pairing = Pairing::new(&before, &now);
        let compared = |(column, policy)| Some((compare(&pairing, column, policy).ok()?, *policy));
        let compared = self.0.iter().enumerate().filter_map(compared).collect();
        decide(compared).into_iter().map(Decision).collect()
    }

    /// The cases that `evalgate plan` advises for the first metric.
    pub fn plan(&self, baseline: &[Case], drop: f64, noise: f64) -> Option<usize> {
        let baseline = self.scores(baseline);
        let scores = baseline.scored(0).map(|(row, tally)| (row.cluster(), tally.parts()[0]));
        let outlook =
            PowerModel::of(scores.collect(), self.0[0]).with_noise(noise, 1).among(self.0.len());
        Some(outlook.cases_in(outlook.clusters_for(drop.into())?))
    }

    fn scores(&self, cases: &[Case]) -> Scores {
        let row = |(index, case): (usize, &Case)| Row {
            id: format!("{index:09}"),
            cluster: Some(case.cluster.to_string()),
            tallies: case.scores.iter().map(|score| score.map(Tally::score)).collect(),
            ..Row::default()
        };
        Scores {
            columns: (0..self.0.len()).map(|index| Figure::Mean.column(index)).collect(),
            rows: cases.iter().enumerate().map(row).collect(),
        }
    }
}

impl Decision {
    pub fn passes(&self) -> bool {
        self.0.passes()
    }

    pub fn is_regressed(&self) -> bool {
        self.0.verdict == Verdict::Regressed
    }

    pub fn is_improved(&self) -> bool {
        self.0.verdict == Verdict::Improved
    }

    pub fn is_inconclusive(&self) -> bool {
        self.0.verdict == Verdict::Inconclusive
    }

    pub fn cases_needed(&self) -> Option<usize> {
        self.0.cases_needed()
    }

    pub fn detectable_drop(&self) -> f64 {
        self.0.detectable_drop().get()
    }
}
