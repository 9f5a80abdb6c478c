//! Turns comparisons into verdicts.

use serde::{Deserialize, Serialize};

use super::chance::{Chance, Finding};
use super::plan::two_figures_up;
use super::policy::Correction;
use super::{Comparison, FEWEST_CHANGES, Policy, PowerModel, RegressedSlice, Require};
use crate::setting::choice;
use crate::stats::{Fixed, holm, normal_quantile};

/// How often an estimate in a report should come true.
const POWER: f64 = 0.8;

choice! {
    pub(crate) enum Verdict {
        Regressed = "regressed",
        Improved = "improved",
        Held = "held",
        Inconclusive = "inconclusive",
    }
}

/// A comparison, and what a policy makes of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Decision {
    pub comparison: Comparison,
    pub policy: Policy,
    pub verdict: Verdict,
    /// It is set under `repeats: auto`.
    pub chance: Option<Chance>,
    /// Slices are compared only where the metric passes as a whole.
    #[serde(default)]
    pub regressed_slices: Vec<RegressedSlice>,
}

/// Decides on the metrics of one suite together, since a correction spans them.
pub(crate) fn decide(compared: Vec<(Comparison, Policy)>) -> Vec<Decision> {
    let adjusted = |share: fn(&Comparison) -> Fixed| {
        holm(&compared.iter().map(|it| Fixed::ONE - share(&it.0)).collect::<Vec<_>>())
    };
    // `held` takes no correction: the suite passes only if every metric holds, so more metrics make
    // a false pass no likelier.
    let (of_worse, of_better) = (adjusted(|it| it.p_worse), adjusted(|it| it.p_better));
    let decision = |(at, (comparison, policy)): (usize, (Comparison, Policy))| {
        let (p_worse, p_better) = match policy.correction {
            Correction::None => (comparison.p_worse, comparison.p_better),
            Correction::Holm => (Fixed::ONE - of_worse[at], Fixed::ONE - of_better[at]),
        };
        let is_sure =
            |share| share >= policy.confidence && comparison.changed_clusters >= FEWEST_CHANGES;
        let verdict = if is_sure(p_worse) && -comparison.delta > policy.min_drop {
            Verdict::Regressed
        } else if is_sure(p_better) {
            Verdict::Improved
        } else if comparison.p_held >= policy.confidence {
            Verdict::Held
        } else {
            Verdict::Inconclusive
        };
        Decision { comparison, policy, verdict, chance: None, regressed_slices: Vec::new() }
    };
    compared.into_iter().enumerate().map(decision).collect()
}

impl Decision {
    pub fn passes(&self) -> bool {
        match (self.verdict, self.policy.require) {
            _ if self.finding() == Some(Finding::Unfinished) => false,
            (Verdict::Improved, _) | (Verdict::Held, Require::Held) => true,
            (Verdict::Inconclusive, Require::Held) => {
                self.policy.only_warns() && !self.is_surely_past_the_margin()
            }
            _ => false,
        }
    }

    pub fn fails_by_a_slice(&self) -> bool {
        self.regressed_slices.iter().any(|it| it.slice.can_fail(&self.policy))
    }

    pub fn finding(&self) -> Option<Finding> {
        self.chance.as_ref().map(|chance| chance.finding)
    }

    pub fn is_surely_past_the_margin(&self) -> bool {
        self.comparison.p_held < Fixed::ONE - self.policy.confidence
    }

    /// About how many cases would decide an open verdict, if the change and its spread stay as they
    /// are. `None` if it is decided, or if no number would do.
    pub fn cases_needed(&self) -> Option<usize> {
        let Self { comparison, policy, verdict, chance, .. } = self;
        if chance.is_some() && policy.require == Require::Held {
            return None;
        }
        // New cases move the change too, so just reaching the bar would decide it half the time.
        let errors = normal_quantile(policy.confidence.get()) + normal_quantile(POWER);
        let noise = errors * comparison.standard_error;
        let growth_to_clear =
            |gap: Fixed| (gap > Fixed::ZERO).then(|| noise * noise / (gap.get() * gap.get()));
        let growth_to_count = FEWEST_CHANGES as f64 / comparison.changed_clusters.max(1) as f64;
        let growth_to_show =
            |gap: Fixed| growth_to_clear(gap).map(|growth| growth.max(growth_to_count));
        let growth = match (verdict, policy.require) {
            (Verdict::Held | Verdict::Inconclusive, Require::Better) => {
                growth_to_show(comparison.delta)?
            }
            (Verdict::Inconclusive, Require::Held) => {
                let to_hold = growth_to_clear(comparison.delta - -policy.margin);
                let to_regress = growth_to_show(-comparison.delta)
                    .filter(|_| -comparison.delta > policy.min_drop);
                to_hold.into_iter().chain(to_regress).reduce(f64::min)?
            }
            _ => return None,
        };
        // The normal curve is too optimistic when few cases change, and the cases at hand were not
        // enough.
        const LEAST_GROWTH: f64 = 1.25;
        let cases = comparison.cases.total as f64 * growth.max(LEAST_GROWTH);
        Some(two_figures_up(cases.ceil() as usize))
    }

    /// About the smallest drop that would be called a regression four times in five, on top of the
    /// noise in this comparison.
    pub fn detectable_drop(&self) -> Fixed {
        if let Some(chance) = &self.chance {
            return chance.detectable_drop.unwrap_or(Fixed::ONE);
        }
        let is_real = matches!(self.verdict, Verdict::Regressed | Verdict::Improved)
            && !self.fails_by_a_slice();
        PowerModel::after(&self.comparison, self.policy, is_real)
            .smallest_drop(POWER)
            .unwrap_or(Fixed::ONE)
    }
}
