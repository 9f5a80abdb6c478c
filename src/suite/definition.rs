//! A suite that is known to be sound.

use super::case_rows::CaseRows;
use super::{Found, Labelled, MinimalPair};
use crate::baseline::{Scores, Stored};
use crate::case::{Case, Part};
use crate::error::{Place, Problem};
use crate::gate::Policy;
use crate::gate::auto::fewest_replies;
use crate::metric::{Gauge, Metric};
use crate::stats::Fixed;
use crate::target::{DeclaredTarget, RunSettings, Target};

pub(crate) struct Suite {
    pub found: Found,
    pub description: Option<String>,
    /// Without one, replies are recorded in the cases.
    pub target: Option<Box<dyn Target>>,
    pub rival: Option<Box<dyn Target>>,
    /// The rival as it is written, which is there even when targets are not built.
    pub declared_rival: Option<DeclaredTarget>,
    /// In the order of the file.
    pub metrics: Vec<SuiteMetric>,
    pub gauges: Vec<SuiteGauge>,
    /// In the order of the files, each negated half after its case.
    pub cases: Vec<Case>,
    pub case_rows: CaseRows,
    pub minimal_pairs: Vec<MinimalPair>,
    pub calibration: Vec<Labelled>,
    pub run: RunSettings,
    pub live: bool,
    /// `None` under `regression: off`.
    pub snapshot: Option<SnapshotRule>,
    pub warnings: Vec<Problem>,
}

impl Suite {
    /// The most replies that its target gives to a case.
    pub fn repeats(&self) -> usize {
        self.run.repeats_of(self.target.as_deref())
    }

    /// The replies to each case that its metrics cannot do without.
    pub fn fewest_passes(&self) -> usize {
        self.metrics.iter().map(|declared| declared.metric.fewest_replies()).max().unwrap_or(1)
    }

    /// [`Self::repeats`], under `repeats: auto` alone.
    pub fn auto_repeats(&self) -> Option<usize> {
        self.run.is_auto().then(|| self.repeats())
    }

    /// How a baseline falls short of the replies that `repeats: auto` needs. Follows its name.
    pub fn lacks_replies(&self, baseline: &Scores) -> Option<String> {
        let held = fewest_replies(baseline).filter(|&held| Some(held) < self.auto_repeats())?;
        let replies = if held == 1 { "one reply".into() } else { format!("{held} replies") };
        Some(format!("holds {replies} to a case, and `repeats: auto` needs {}", self.repeats()))
    }

    /// `stored`, unless it has too few replies to be compared with.
    pub fn usable(&self, stored: Stored) -> Stored {
        let Some(lack) = stored.scores().and_then(|scores| self.lacks_replies(scores)) else {
            return stored;
        };
        let message = format!("the baseline {lack}, so it must be recorded anew");
        let problem = Problem::at(&Place::file(self.found.store().snapshot), message);
        Stored::Damaged(problem.help("run the suite on code that you trust, and accept that run"))
    }
}

crate::setting::choice! {
    pub(crate) enum SnapshotRule {
        Gate = "gate",
        Exact = "exact",
    }
}

pub(crate) struct SuiteMetric {
    pub name: String,
    /// The metric that `name` stands for, without its `@k`.
    pub kind: String,
    pub k: Option<usize>,
    pub metric: Box<dyn Metric>,
    pub limits: Limits,
    pub tags: Vec<String>,
    pub policy: Policy,
    /// Whether it has a `regression` test.
    pub is_gated: bool,
    pub max_fooled: Fixed,
    pub min_agreement: Option<Fixed>,
    /// For each case, whether the metric scores it.
    pub covers: Vec<bool>,
    pub place: Place,
}

impl SuiteMetric {
    pub fn is_of_retrieval(&self) -> bool {
        self.metric.role().part() != Part::Output
    }
}

pub(crate) struct SuiteGauge {
    pub name: String,
    pub gauge: Gauge,
    pub limits: Limits,
    pub tags: Vec<String>,
    pub place: Place,
}

/// A metric's thresholds.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Limits {
    pub min: Option<Fixed>,
    pub max: Option<Fixed>,
}

impl Limits {
    pub fn are_set(self) -> bool {
        self.min.is_some() || self.max.is_some()
    }

    pub fn allow(self, value: Fixed) -> bool {
        self.min.is_none_or(|min| value >= min) && self.max.is_none_or(|max| value <= max)
    }
}

/// Whether a metric's `tags` option takes in a case.
pub(crate) fn is_tagged(case: &Case, tags: &[String]) -> bool {
    tags.is_empty() || case.tags.iter().any(|tag| tags.contains(tag))
}
