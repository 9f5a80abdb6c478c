//! A run keeps this much of the replies that it has scored.

use std::collections::{BTreeMap, HashSet};

use smallvec::SmallVec;

use crate::baseline::Tallies;
use crate::case::{CompactReply, Spend};
use crate::metric::{CallCost, Funnel, Note};
use crate::outcome::{Extras, PreferenceOutcome, Sources};
use crate::run::ask::{Call, Side};
use crate::stats::Fixed;
use crate::suite::Suite;

/// This is one reply to one case, with a tally for each of the suite's metrics.
#[derive(Default)]
pub(crate) struct ScoredReply {
    /// It is abridged, and empty if the call failed.
    pub reply: CompactReply,
    pub error: Option<Box<str>>,
    pub tallies: Tallies,
    /// Each note comes with the index of the metric that made it.
    pub notes: Box<[(usize, Note)]>,
    /// If the branch edited the case, this is the same reply as the ref's version scores it.
    pub on_ref: Option<Box<ScoredReply>>,
    /// The reply to a known failure has its error and its tallies only here.
    pub as_scored: Option<Box<ScoredReply>>,
}

/// A case's replies are in the order of their repeats.
pub(crate) type CaseReplies = SmallVec<[ScoredReply; 1]>;

/// This holds all the rounds so far.
#[derive(Default)]
pub(crate) struct Scored {
    /// It has an item for each of the suite's cases, and so has `rival` once that has been asked.
    pub own: Vec<CaseReplies>,
    pub rival: Option<Vec<CaseReplies>>,
    /// These cover only the replies of the suite's own target.
    pub totals: Totals,
    /// The calls to the target, and those to the rival, cost this much.
    pub spent: [Spend; 2],
    /// The outcome is to have the [`Extras`] of each case.
    pub keeps_extras: bool,
    /// After the last round, this has the outcome of each `preference` by its index.
    pub preferences: BTreeMap<usize, PreferenceOutcome>,
}

impl Scored {
    pub fn new(suite: &Suite, is_page_wanted: bool) -> Self {
        let keeps_extras = Extras::are_kept(suite.cases.len(), is_page_wanted);
        Self { keeps_extras, own: no_replies(suite), ..Self::default() }
    }

    /// Counts the cases that errored for the target, and those that did for the rival.
    pub fn errors(&self) -> usize {
        let cases = self.own.iter().chain(self.rival.iter().flatten());
        cases.filter(|replies| replies.iter().any(|reply| reply.error.is_some())).count()
    }

    pub fn spend(&mut self, side: Side, more: Spend) {
        self.spent[side as usize] = self.spent[side as usize].plus(more);
    }

    pub(super) fn side(&mut self, suite: &Suite, side: Side) -> &mut [CaseReplies] {
        match side {
            Side::Own => &mut self.own,
            Side::Rival => self.rival.get_or_insert_with(|| no_replies(suite)),
        }
    }
}

fn no_replies(suite: &Suite) -> Vec<CaseReplies> {
    suite.cases.iter().map(|_| CaseReplies::new()).collect()
}

/// These are gathered over all replies, in any order.
#[derive(Default)]
pub(crate) struct Totals {
    /// The sums are kept by repeat, since under `repeats: auto` only whole passes count.
    passes: BTreeMap<usize, Sums>,
    pub spent: Spend,
    pub has_replies: bool,
    pub has_contexts: bool,
    /// With a cassette, it has the digest of each reply.
    pub replies: HashSet<u64>,
    /// It is empty unless the run keeps extras.
    pub sources: BTreeMap<Call, Sources>,
}

#[derive(Default)]
pub(crate) struct Sums {
    /// Each cost has the position of its case. They are kept only for a gauge or a matrix.
    pub costs: Vec<(usize, CallCost)>,
    pub funnel: Funnel,
    /// The tallies are summed by metric and type.
    pub by_type: BTreeMap<(usize, String), Vec<Fixed>>,
}

impl Totals {
    pub(super) fn of_pass(&mut self, repeat: usize) -> &mut Sums {
        self.passes.entry(repeat).or_default()
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.spent = self.spent.plus(other.spent);
        self.has_replies |= other.has_replies;
        self.has_contexts |= other.has_contexts;
        self.sources.extend(other.sources);
        self.replies.extend(other.replies);
        other.passes.into_iter().for_each(|(repeat, sums)| self.of_pass(repeat).merge(sums));
    }

    /// Adds up the first `count` passes.
    pub fn into_sums(self, count: usize) -> Sums {
        let mut all = Sums::default();
        self.passes.into_values().take(count).for_each(|sums| all.merge(sums));
        all
    }
}

impl Sums {
    pub(super) fn add_to_type(&mut self, key: (usize, String), parts: &[Fixed]) {
        let sums = self.by_type.entry(key).or_insert_with(|| vec![Fixed::ZERO; parts.len()]);
        sums.iter_mut().zip(parts).for_each(|(sum, part)| sum.0 += part.0);
    }

    fn merge(&mut self, mut other: Self) {
        self.costs.append(&mut other.costs);
        self.funnel.merge(other.funnel);
        other.by_type.into_iter().for_each(|(key, sums)| self.add_to_type(key, &sums));
    }
}
