//! A metric as a suite declares it.

use crate::case::Part;
use crate::error::Place;
use crate::gate::{Limits, Policy};
use crate::metric::Metric;
use crate::stats::Fixed;

pub(crate) struct SuiteMetric {
    pub name: String,
    /// The metric that `name` stands for, without its `@k`.
    pub kind: String,
    pub k: Option<usize>,
    pub metric: Box<dyn Metric>,
    pub limits: Limits,
    /// Whether this is an `assertions` metric that the suite does not list. Its threshold then applies to each case.
    pub is_implied: bool,
    pub tags: Vec<String>,
    pub policy: Policy,
    /// Whether it has a `regression` or a `preference` test.
    pub is_gated: bool,
    pub max_fooled: Fixed,
    pub min_agreement: Option<Fixed>,
    /// For each case, whether the metric scores it.
    pub covers: Vec<bool>,
    pub place: Place,
}

impl SuiteMetric {
    /// Whether it has a threshold, which a `must_pass` case has to meet too.
    pub fn has_bar(&self) -> bool {
        if self.metric.pooling().is_lower_better() {
            self.limits.max.is_some()
        } else {
            self.limits.min.is_some()
        }
    }

    pub fn is_of_retrieval(&self) -> bool {
        !matches!(self.metric.role().part(), Part::Output | Part::ToolCalls)
    }
}
