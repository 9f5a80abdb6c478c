//! What a run measured and decided.

use serde::{Deserialize, Serialize};

use super::{CaseOutcome, EntryResults, Extras, GaugeOutcome, KnownFailureOutcome, MetricOutcome};
use crate::case::Spend;
use crate::error::{Place, Problem};
use crate::gate::{Changes, Diagnosis};
use crate::metric::FunnelTable;
use crate::stats::Fixed;
use crate::suite::SnapshotRule;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Results {
    /// Sorted by id.
    pub cases: Vec<CaseOutcome>,
    /// In the order of the suite.
    pub metrics: Vec<MetricOutcome>,
    pub gauges: Vec<GaugeOutcome>,
    /// The most replies that a case gets.
    pub repeats: usize,
    /// The suite has `repeats: auto`, so a case may have fewer.
    pub is_auto: bool,
    /// The target was asked once a case, because the baseline holds one reply to a case.
    #[serde(default)]
    pub follows_one_reply: bool,
    /// It is `None` if the results were read from snapshots.
    pub spending: Option<Spending>,
    pub max_errors: usize,
    /// `None` for a suite that has no baseline by design.
    pub baseline: Option<BaselineOutcome>,
    pub diagnosis: Option<Diagnosed>,
    pub funnel: Option<FunnelTable>,
    /// It is set for an entry of a matrix.
    pub entry: Option<Box<EntryResults>>,
    /// The results were read from snapshots, so the outcome's file is a snapshot, not a suite.
    pub is_from_snapshots: bool,
}

impl Results {
    pub fn known_failures(&self) -> impl Iterator<Item = (&CaseOutcome, &KnownFailureOutcome)> {
        self.cases.iter().filter_map(|case| Some((case, case.known_failure()?)))
    }

    pub fn mended_failures(&self) -> impl Iterator<Item = (&CaseOutcome, &KnownFailureOutcome)> {
        self.known_failures().filter(|(_, known)| known.is_mended)
    }

    /// Whether the target retrieves, so that a reply without contexts is worth a word.
    pub fn retrieves(&self) -> bool {
        let has_contexts = |it: &Extras| it.sources.context_count > 0;
        self.metrics.iter().any(|metric| metric.is_of_retrieval)
            || self.cases.iter().filter_map(CaseOutcome::extras).any(has_contexts)
    }

    /// The other half of the negation pair that `case` is in.
    pub fn other_half(&self, case: &CaseOutcome) -> Option<&CaseOutcome> {
        self.cases.get(case.half?.other as usize)
    }

    /// A case's change on one metric since the baseline, where positive is better. A broken assertion
    /// is a loss, also in a case that failed already.
    pub fn change(&self, case: &CaseOutcome, metric: usize) -> Option<Fixed> {
        let gain = self.metrics[metric].gain(metric, case.before()?, case.compared())?;
        let broken = case.compared_assertions().iter().filter(|it| it.has_broken);
        let loss = broken.filter_map(|it| Some(it.held - it.held_before?)).min();
        let is_hidden = gain >= Fixed::ZERO && self.metrics[metric].is_of_assertions();
        Some(loss.filter(|_| is_hidden).unwrap_or(gain))
    }

    /// The case that holds the score of `case` on a metric, which for a pair is its first half.
    pub fn scored_as<'a>(&'a self, case: &'a CaseOutcome, metric: usize) -> &'a CaseOutcome {
        let is_with_other = self.metrics[metric].is_of_pairs && case.is_negated_half();
        self.other_half(case).filter(|_| is_with_other).unwrap_or(case)
    }
}

/// The calls of a run. A recorded reply and a judge's cached verdict take none.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub target: Spend,
    pub rival: Spend,
    pub judge: Spend,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Diagnosed {
    pub diagnosis: Diagnosis,
    /// The indices of the two metrics that the diagnosis rests on.
    pub retrieval: usize,
    pub answers: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BaselineOutcome {
    pub file: Place,
    /// The git ref that the baseline came from.
    pub against: Option<String>,
    /// What the branch has changed that a maintainer must approve.
    pub loosened: Vec<String>,
    pub rule: SnapshotRule,
    /// The changes since the suite's own baseline, even under `--against`.
    pub changes: Result<Changes, NoBaseline>,
    /// The run is better than that baseline, which should keep the gains.
    pub has_gains: bool,
    /// Under `snapshot: ratchet`, the cases whose gain should be recorded although the others only
    /// varied.
    #[serde(default)]
    pub mended_cases: Vec<String>,
    /// The run is to be recorded as the baseline.
    pub is_accepted: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum NoBaseline {
    Missing,
    /// The file has merge conflicts. The run was still compared with it, and the proposal resolves
    /// them.
    Unmerged(Problem),
    Unreadable(Problem),
}
