//! Recall by stage and by depth. No stage can recover what an earlier one dropped, so the table
//! shows where documents are lost.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ranking::{Hit, context_ids, count_relevant, hits};
use crate::case::{Case, Reply};
use crate::order::Order;
use crate::stats::Fixed;

const CUTOFFS: [usize; 8] = [1, 3, 5, 10, 20, 50, 100, 1000];

/// Sums over replies. All are integers, so the order of replies and of merges does not matter.
#[derive(Debug, Default)]
pub(crate) struct Funnel {
    replies: i64,
    stages: BTreeMap<String, Sums>,
    contexts: Sums,
}

#[derive(Debug, Default)]
struct Sums {
    /// The stage's highest index in any reply, by which the stages are ordered.
    position: usize,
    depth: usize,
    /// Recall at each of [`CUTOFFS`], in millionths.
    at_cutoff: [i64; CUTOFFS.len()],
    /// The number of replies for each (relevant documents found, relevant documents in all). From
    /// this the headroom follows for any depth, which is known only at the end.
    outcomes: BTreeMap<(usize, usize), i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FunnelTable {
    pub cutoffs: Vec<usize>,
    /// The stages are in the order in which they run. The replies' contexts come last, as `final`.
    pub stages: Vec<StageRecall>,
    pub headroom: Option<Headroom>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StageRecall {
    pub name: String,
    /// The length of its longest ranking.
    pub depth: usize,
    /// One for each cutoff; `None` past the stage's depth.
    pub recall: Vec<Option<Fixed>>,
    /// The recall over the whole ranking.
    pub total: Fixed,
}

/// The last stage has a recall at `k` of `now`; a perfect reranker of `stage` would reach `best`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Headroom {
    pub stage: String,
    pub k: usize,
    pub now: Fixed,
    pub best: Fixed,
}

impl Funnel {
    /// Counts one call. One that errored has no reply, and found nothing.
    pub fn add(&mut self, case: &Case, reply: Option<&Reply>) {
        let Some(relevant) = &case.relevant else { return };
        self.replies += 1;
        let Some(reply) = reply else { return };
        let all = count_relevant(relevant, 1);
        for (position, (name, ranking)) in reply.stages.iter().enumerate() {
            let sums = self.stages.entry(name.clone()).or_default();
            sums.position = sums.position.max(position);
            sums.add(ranking.len(), &hits(ranking.iter().map(String::as_str), relevant), all);
        }
        if let Some(ids) = context_ids(&reply.contexts, relevant) {
            self.contexts.add(reply.contexts.len(), &hits(ids, relevant), all);
        }
    }

    pub fn merge(&mut self, other: Funnel) {
        self.replies += other.replies;
        self.contexts.merge(other.contexts);
        for (name, sums) in other.stages {
            self.stages.entry(name).or_default().merge(sums);
        }
    }

    /// `None` if no reply to a case with `relevant` named a document.
    pub fn table(&self) -> Option<FunnelTable> {
        let stages = self.in_order();
        let deepest = stages.iter().map(|(_, sums)| sums.depth).max().filter(|&depth| depth > 0)?;
        let cutoffs: Vec<usize> = CUTOFFS.into_iter().filter(|&k| k <= deepest).collect();
        let row = |&(name, sums): &(&str, &Sums)| StageRecall {
            name: name.into(),
            depth: sums.depth,
            recall: (cutoffs.iter().zip(sums.at_cutoff))
                .map(|(&k, sum)| (k <= sums.depth).then(|| self.mean(sum)))
                .collect(),
            total: self.mean(sums.best_at(sums.depth)),
        };
        let rows = stages.iter().map(row).collect();
        Some(FunnelTable { stages: rows, headroom: self.headroom(&stages, deepest), cutoffs })
    }

    fn in_order(&self) -> Vec<(&str, &Sums)> {
        let mut stages: Vec<_> =
            self.stages.iter().map(|(name, sums)| (name.as_str(), sums)).collect();
        stages.order_by_key(|(_, sums)| sums.position);
        if self.contexts.depth > 0 {
            let name = if self.stages.contains_key("final") { "contexts" } else { "final" };
            stages.push((name, &self.contexts));
        }
        stages
    }

    fn headroom(&self, stages: &[(&str, &Sums)], deepest: usize) -> Option<Headroom> {
        const MOST_READ: usize = 10;
        let (_, last) = stages.last().filter(|(_, last)| last.depth > 0)?;
        let (k, now) = if last.depth < deepest {
            (last.depth, last.best_at(last.depth))
        } else {
            // Nothing was cut, so ask what reordering would do for the top of the last ranking.
            let at = CUTOFFS.iter().rposition(|&k| k <= MOST_READ && 2 * k <= last.depth)?;
            (CUTOFFS[at], last.at_cutoff[at])
        };
        let widest = stages.iter().filter(|(_, sums)| sums.depth == deepest);
        let (best, stage) =
            widest.map(|&(name, sums)| (sums.best_at(k), name)).max_by_key(|&(best, _)| best)?;
        // If the last stage fuses several others, it can beat the best order of any one of them.
        let headroom =
            Headroom { stage: stage.into(), k, now: self.mean(now), best: self.mean(best) };
        (best >= now).then_some(headroom)
    }

    fn mean(&self, millionths: i64) -> Fixed {
        Fixed::mean(millionths, self.replies)
    }
}

impl Sums {
    fn add(&mut self, depth: usize, hits: &[Hit], all: usize) {
        self.depth = self.depth.max(depth);
        *self.outcomes.entry((hits.len(), all)).or_default() += 1;
        for (sum, k) in self.at_cutoff.iter_mut().zip(CUTOFFS) {
            *sum += recall(hits.partition_point(|hit| hit.rank <= k), all);
        }
    }

    fn merge(&mut self, other: Sums) {
        self.position = self.position.max(other.position);
        self.depth = self.depth.max(other.depth);
        self.at_cutoff.iter_mut().zip(other.at_cutoff).for_each(|(sum, more)| *sum += more);
        for (outcome, replies) in other.outcomes {
            *self.outcomes.entry(outcome).or_default() += replies;
        }
    }

    /// The summed recall at `k` if the relevant documents that were found were ranked first.
    fn best_at(&self, k: usize) -> i64 {
        let outcomes = self.outcomes.iter();
        outcomes.map(|(&(found, all), replies)| replies * recall(found.min(k), all)).sum()
    }
}

/// The result is in millionths, rounded as `recall@k` rounds a case, so that the table agrees with the
/// metric.
fn recall(found: usize, all: usize) -> i64 {
    if found == 0 { 0 } else { Fixed::from(found as f64 / all as f64).0 }
}
