//! A metric over a whole suite: its value, its verdicts and its breakdowns.

use serde::{Deserialize, Serialize};

use super::{Agreement, CaseResult, PairsOutcome, PreferenceOutcome};
use crate::error::Place;
use crate::gate::{Decision, Estimate, Limits, Unpaired, holds_in_most_replies};
use crate::metric::{Pooling, Signature};
use crate::stats::Fixed;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MetricOutcome {
    pub name: String,
    pub place: Place,
    pub signature: Signature,
    pub limits: Limits,
    /// The metric is `assertions` and the suite does not list it, so its threshold applies to each
    /// case.
    #[serde(default)]
    pub is_implied: bool,
    /// A case's score is not the mean of its replies, as under `pass@k`.
    #[serde(default)]
    pub needs_several_replies: bool,
    /// A judge has a part in the score of some case.
    #[serde(default)]
    pub asks_a_judge: bool,
    pub pooling: Pooling,
    /// How many cases errored and have no worst score to take. Even one fails the metric's tests.
    pub unscored: usize,
    /// It scores retrieval, not the output.
    pub is_of_retrieval: bool,
    /// Its scores belong to negation pairs, and stand with the first half.
    pub is_of_pairs: bool,
    /// `None` in a suite without cases.
    pub estimate: Option<Estimate>,
    /// Every reply scores 0 or 1.
    pub is_binary: bool,
    /// Under `--against`, for a metric with a threshold and no comparison: its value on the ref's
    /// cases as the ref has them, if the branch has edited or added any.
    pub value_on_ref: Option<Fixed>,
    pub by_tag: Vec<TagValue>,
    pub by_type: Vec<TypeScores>,
    /// `None` if it is not gated or there is no baseline to read.
    pub regression: Option<Result<Decision, Unpaired>>,
    pub lost_context: Option<LostContext>,
    pub beat: Option<Result<Decision, Unpaired>>,
    /// It is set for a `preference` that had a baseline to compare with.
    pub preference: Option<PreferenceOutcome>,
    pub minimal_pairs: Option<PairsOutcome>,
    pub agreement: Option<Agreement>,
}

impl MetricOutcome {
    /// A case's change on this metric, which has `index`. Positive is better.
    pub fn gain(&self, index: usize, before: &CaseResult, now: &CaseResult) -> Option<Fixed> {
        Some(self.pooling.gain(before.scores[index]?, now.scores[index]?))
    }

    pub fn is_of_assertions(&self) -> bool {
        self.signature.is_of_assertions
    }

    /// What a `must_pass` case has to reach by itself.
    pub fn bar(&self) -> Option<Fixed> {
        if self.pooling.is_lower_better() { self.limits.max } else { self.limits.min }
    }

    /// Whether its comparison with the baseline was made, and fails.
    pub fn has_dropped(&self) -> bool {
        self.decision().is_some_and(|it| !it.passes())
            || self.preference.as_ref().is_some_and(PreferenceOutcome::has_dropped)
    }

    /// Whether a single case with this score falls short of the threshold.
    pub fn is_missed_by(&self, score: Fixed) -> bool {
        if self.is_implied { !holds_in_most_replies(score) } else { !self.limits.allow(score) }
    }

    /// The tags that regress by themselves, where `by_tag: false` lets that pass.
    pub fn excused_tags(&self) -> impl Iterator<Item = String> {
        let slices = self.decision().filter(|it| it.passes()).map(|it| &it.regressed_slices);
        slices.into_iter().flatten().map(|it| it.describe(&self.name))
    }

    pub fn decision(&self) -> Option<&Decision> {
        self.regression.as_ref()?.as_ref().ok()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TagValue {
    pub tag: String,
    pub cases: usize,
    pub value: Fixed,
    /// The change since the baseline, on the cases that both have.
    pub delta: Option<Fixed>,
}

/// The scores of one entity type, slot, tool or label. A share with nothing to divide by is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TypeScores {
    pub name: String,
    pub precision: Option<Fixed>,
    pub recall: Option<Fixed>,
    pub f1: Fixed,
    pub expected: Fixed,
    /// A label's F1 in the baseline and now, on the cases that both have.
    pub compared: Option<[Fixed; 2]>,
    /// The labels that were given in place of this one, the commonest first.
    pub confusions: Vec<Confusion>,
}

impl TypeScores {
    pub fn delta(&self) -> Option<Fixed> {
        self.compared.map(|[before, now]| now - before)
    }

    /// Whether a label of several cases was found in the baseline, and is found no more.
    pub fn is_lost(&self) -> bool {
        self.f1 == Fixed::ZERO
            && self.expected > Fixed::ONE
            && self.delta().is_some_and(|it| it < Fixed::ZERO)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Confusion {
    /// A position in `by_type`. `None` for errors, and for outputs that no case expects.
    pub given: Option<usize>,
    /// With repeats, a case counts by the share of its replies.
    pub cases: Fixed,
}

/// Whether the cases that got worse on an answer metric also got worse on retrieval.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LostContext {
    /// The index of the retrieval metric that was consulted.
    pub metric: usize,
    /// How many of the worse cases that metric scores.
    pub of: usize,
    pub lost: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GaugeOutcome {
    pub name: String,
    pub place: Place,
    pub signature: String,
    pub limits: Limits,
    pub cases: usize,
    pub value: Result<Fixed, String>,
}
