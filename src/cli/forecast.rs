//! What a suite will catch, for `check` and `plan`. It calls nothing.

use crate::baseline::{Cluster, Scores};
use crate::case::{Case, Tally};
use crate::gate::PowerModel;
use crate::gate::auto::Sensitivity;
use crate::metric::Role;
use crate::stats::Fixed;
use crate::suite::{Suite, SuiteMetric};

/// The share of the answers that are taken to flip, where neither the user nor a baseline says.
const USUAL_NOISE: Fixed = Fixed(50_000);

/// One gated metric, on the cases that the suite has now.
pub(super) struct Forecast<'a> {
    pub declared: &'a SuiteMetric,
    pub cases: usize,
    pub clusters: usize,
    pub value: f64,
    /// The baseline scores some of its cases. The others count as right, which takes the most cases.
    pub is_measured: bool,
    /// The share of answers that are taken to flip; `None` if the baseline's replies show that.
    pub assumed_noise: Option<Fixed>,
    gate: Gate,
}

enum Gate {
    Fixed(PowerModel),
    Auto(Sensitivity),
}

impl<'a> Forecast<'a> {
    /// One for each metric that is compared with the baseline.
    pub fn all(suite: &'a Suite, baseline: &Scores, noise: Option<Fixed>) -> Vec<Self> {
        let gated = || {
            suite.metrics.iter().filter(|it| it.has_regression_test() && it.covers.contains(&true))
        };
        gated().map(|it| Self::new(suite, it, gated().count(), baseline, noise)).collect()
    }

    fn new(
        suite: &Suite,
        declared: &'a SuiteMetric,
        among: usize,
        baseline: &Scores,
        noise: Option<Fixed>,
    ) -> Self {
        let column = (baseline.column(&declared.name)).filter(|&column| {
            declared.metric.may_have_signature(&baseline.columns[column].signature.text)
        });
        // Under `auto`, a case has one score for each of its replies.
        let stored = |case: &Case| -> Option<Vec<Fixed>> {
            let (row, column) = (baseline.row(&case.id).filter(|row| !row.errored)?, column?);
            let pooling = baseline.columns[column].pooling;
            let merit = |tally: &Tally| pooling.merit(pooling.case_score(tally));
            let reduced = merit(row.tallies[column].as_ref()?);
            let each = suite.run.is_auto().then(|| row.each_reply(column).map(merit).collect());
            Some(each.unwrap_or(vec![reduced]))
        };
        let is_counted =
            |case: &&Case| declared.metric.role() != Role::Pair || !case.is_negated_half();
        let covered =
            suite.cases.iter().zip(&declared.covers).filter(|(_, is_covered)| **is_covered);
        let cases = covered.map(|(case, _)| case).filter(is_counted);
        let is_measured = cases.clone().any(|case| stored(case).is_some());
        let clusters = cases.clone().map(|case| Cluster::of(&case.id, case.cluster.as_deref()));
        let scores = clusters.zip(cases.map(|case| stored(case).unwrap_or(vec![Fixed::ONE])));
        let (policy, repeats) = (declared.policy, suite.repeats());
        let is_known = suite.run.is_auto()
            && (repeats == 1 || (is_measured && suite.lacks_replies(baseline).is_none()));
        let assumed_noise = noise.or((!is_known).then_some(USUAL_NOISE));
        let gate = if suite.run.is_auto() {
            let sensitivity =
                Sensitivity::of(scores.collect(), policy, policy.alpha(among), repeats);
            Gate::Auto(
                assumed_noise.map_or(sensitivity, |noise| sensitivity.with_noise(noise.get())),
            )
        } else {
            let model =
                PowerModel::of(scores.map(|(cluster, all)| (cluster, all[0])).collect(), policy);
            Gate::Fixed(model.with_noise(noise.unwrap_or(USUAL_NOISE).get(), repeats).among(among))
        };
        let (Gate::Auto(Sensitivity { cases, clusters, value, .. })
        | Gate::Fixed(PowerModel { cases, clusters, value, .. })) = gate;
        Self { declared, cases, clusters, value, is_measured, assumed_noise, gate }
    }

    pub fn smallest_drop(&self) -> Option<Fixed> {
        match &self.gate {
            Gate::Fixed(model) => model.smallest_drop(PowerModel::ADVISED_POWER),
            Gate::Auto(sensitivity) => sensitivity.smallest_drop(),
        }
    }

    /// The cases and the clusters that it takes to catch `drop`. `None` if no number would do.
    pub fn size_for(&self, drop: Fixed) -> Option<(usize, usize)> {
        match &self.gate {
            Gate::Fixed(model) => model.clusters_for(drop).map(|it| (model.cases_in(it), it)),
            Gate::Auto(sensitivity) => {
                sensitivity.clusters_for(drop).map(|it| (sensitivity.cases_in(it), it))
            }
        }
    }

    pub fn min_drop(&self) -> Fixed {
        let policy = self.declared.policy;
        let samples = matches!(&self.gate, Gate::Auto(sensitivity) if !sensitivity.is_steady());
        if samples { policy.sampling() } else { policy }.min_drop
    }

    /// Whether the suite uses `auto`, and no reply is expected to differ from another.
    pub fn is_steady(&self) -> bool {
        matches!(&self.gate, Gate::Auto(sensitivity) if sensitivity.is_steady())
    }
}
