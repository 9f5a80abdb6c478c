//! The sign test of a `preference`.

use serde::{Deserialize, Serialize};

use super::Policy;
use super::clusters::sum_by_cluster;
use crate::baseline::Cluster;
use crate::metric::Choice;
use crate::stats::{Fixed, binomial_at_most};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Preferred {
    Worse,
    Held,
    Better,
    /// The test would pass even if every cluster lost.
    TooFewCases,
}

/// The choices of a run, and what the sign test makes of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Preferences {
    pub wins: usize,
    pub losses: usize,
    /// The ties include the splits and the equal outputs.
    pub ties: usize,
    pub splits: usize,
    pub equal: usize,
    pub clusters: usize,
    pub clusters_needed: usize,
    /// The chance that an unchanged system loses this many of the clusters that do not tie.
    pub p_worse: Fixed,
    pub false_alarms: Fixed,
    pub verdict: Preferred,
}

impl Preferences {
    /// A cluster is won or lost by the majority of its cases. `choices` are in the order of their ids.
    pub fn decide(choices: &[(Cluster<'_>, Choice)], policy: &Policy) -> Self {
        let leads = sum_by_cluster(choices.iter().copied(), 2, |choice, sums| {
            sums[1] += i64::from(choice == Choice::Win) - i64::from(choice == Choice::Loss);
        });
        let [won, lost] = [1, -1].map(|sign| {
            leads.distinct().filter(|(sums, _)| sums[1].signum() == sign).map(|it| it.1).sum()
        });
        let [p_worse, p_better] = [won, lost].map(|it| binomial_at_most(it, won + lost, 0.5));
        let alpha = policy.false_alarms.get();
        let clusters_needed = (-alpha.log2()).ceil() as usize;
        let verdict = match leads.count() {
            clusters if clusters < clusters_needed => Preferred::TooFewCases,
            _ if p_worse <= alpha && lost > won => Preferred::Worse,
            _ if p_better <= alpha && won > lost => Preferred::Better,
            _ => Preferred::Held,
        };
        let [wins, losses, splits, equal] =
            [Choice::Win, Choice::Loss, Choice::Split, Choice::Same]
                .map(|wanted| choices.iter().filter(|it| it.1 == wanted).count());
        Self {
            wins,
            losses,
            ties: choices.len() - wins - losses,
            splits,
            equal,
            clusters: leads.count(),
            clusters_needed,
            p_worse: p_worse.into(),
            false_alarms: policy.false_alarms,
            verdict,
        }
    }

    pub fn cases(&self) -> usize {
        self.wins + self.losses + self.ties
    }

    /// The wins and half the ties, as a share of the cases.
    pub fn value(&self) -> Option<Fixed> {
        let points = self.wins as f64 + self.ties as f64 / 2.0;
        (self.cases() > 0).then(|| (points / self.cases() as f64).into())
    }

    /// Whether the judge's answer changed with the order in most pairs. It is false if there are too few to tell.
    pub fn follow_position(&self) -> bool {
        const FEWEST_SPLITS: usize = 3;
        self.splits >= FEWEST_SPLITS && 2 * self.splits > self.cases() - self.equal
    }
}
