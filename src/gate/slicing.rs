//! Cuts a metric into its slices, and finds those that regress.

use std::collections::BTreeMap;

use super::{FEWEST_CHANGES, Pairing, Policy, RegressedSlice, Require, Slice, compare, decide};
use crate::baseline::{Cluster, Column, Row, Scores};
use crate::case::{Case, Tally};
use crate::metric::Pooling;
use crate::order::Order;
use crate::stats::{Fixed, holm};

/// Makes one tally of a case's replies, for the metric in a column.
type Reduce<'a> = Box<dyn Fn(usize, &[Tally]) -> Tally + Sync + 'a>;

pub(crate) struct Slicing<'a> {
    /// The rows of each tag, in ascending order.
    pub tags: BTreeMap<&'a str, Vec<usize>>,
    pub reduce: Reduce<'a>,
}

/// By default there are no tags, and a case's tally is the mean of its replies.
impl Default for Slicing<'_> {
    fn default() -> Self {
        Self { tags: BTreeMap::new(), reduce: Box::new(|_, tallies| Tally::mean(tallies)) }
    }
}

impl<'a> Slicing<'a> {
    /// `now` holds the scores of `cases`.
    pub fn new(cases: &'a [Case], now: &Scores, reduce: Reduce<'a>) -> Self {
        let mut tags: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for case in cases {
            for tag in &case.tags {
                tags.entry(tag).or_default().extend(now.position(&case.id));
            }
        }
        for rows in tags.values_mut() {
            rows.sort_unstable();
            rows.dedup();
        }
        Self { tags, reduce }
    }
}

/// A slice as a suite of its own, with one column.
pub(super) struct SliceScores {
    pub slice: Slice,
    /// For each of its rows, the row of the run.
    pub rows: Vec<usize>,
    before: Scores,
    now: Scores,
    shares_draws: bool,
}

impl SliceScores {
    pub fn pairing(&self) -> Pairing<'_> {
        Pairing::new(&self.before, &self.now).with_shared_draws(self.shares_draws)
    }
}

/// The slices of one metric in which something changed.
#[derive(Default)]
pub(super) struct Slices {
    pub changed: Vec<SliceScores>,
    /// How many tags and shared assertions are large enough to regress, changed or not.
    count: usize,
}

impl Slices {
    /// Leaves out the tags and shared assertions that changed in under `fewest_changes` cases.
    pub fn of(
        pairing: &Pairing<'_>,
        column: usize,
        slicing: &Slicing<'_>,
        fewest_changes: usize,
    ) -> Self {
        let is_of_assertions = pairing.now.columns[column].signature.is_of_assertions;
        let mut slices = Self::default();
        if slicing.tags.is_empty() && !is_of_assertions {
            return slices;
        }
        let metric = PairedMetric { pairing, column };
        let rows = metric.paired(0..pairing.now.rows.len());
        if metric.changes(&rows, Some) == 0 {
            return slices;
        }
        for (tag, tagged) in &slicing.tags {
            let tagged = metric.paired(tagged.iter().copied());
            if (FEWEST_CHANGES..rows.len()).contains(&tagged.len()) {
                slices.count += 1;
                if metric.changes(&tagged, Some) >= fewest_changes {
                    slices.changed.push(metric.tag(tag, tagged, &slicing.reduce));
                }
            }
        }
        if is_of_assertions {
            for (name, asserted) in metric.shared_assertions(&rows) {
                slices.count += 1;
                if metric.changes(&asserted, |tally| tally.part(name)) >= fewest_changes {
                    slices.changed.push(metric.assertion(name, asserted));
                }
            }
            slices.changed.extend(metric.held_assertions(rows));
        }
        slices
    }

    /// The share of its metric's false alarms that a slice may use. The tags and the shared
    /// assertions split one share. The other slice mostly repeats the metric's own comparison.
    pub fn share_of(&self, slice: &Slice) -> f64 {
        if *slice == Slice::HeldAssertions { 1.0 } else { 1.0 / self.count as f64 }
    }

    /// The slices that fail by themselves, the largest drop first. A tag or a shared assertion has to
    /// be `regressed`, after Holm's correction over all of them.
    pub fn regressed(
        &self,
        policy: &Policy,
        is_beyond_chance: impl Fn(&SliceScores) -> bool,
    ) -> Vec<RegressedSlice> {
        let dropped = |scores: &SliceScores| {
            let pairing = scores.pairing();
            let [before, now] = pairing.values(0..scores.rows.len(), 0)?;
            let drop = -scores.now.columns[0].pooling.gain(before, now);
            let is_worse = drop > policy.min_drop && is_beyond_chance(scores);
            let comparison = is_worse.then(|| compare(&pairing, 0, policy))?.ok()?;
            Some(RegressedSlice { slice: scores.slice.clone(), comparison })
        };
        let (mut regressed, mut others): (Vec<_>, Vec<_>) = (self.changed.iter())
            .filter_map(dropped)
            .partition(|it| it.slice == Slice::HeldAssertions);
        let to_hold = Policy { require: Require::Held, ..*policy };
        regressed.retain(|it| !decide(vec![(it.comparison.clone(), to_hold)])[0].passes());
        others.retain(|it| it.comparison.changed_clusters >= FEWEST_CHANGES);
        let mut p_values: Vec<_> =
            others.iter().map(|it| Fixed::ONE - it.comparison.p_worse).collect();
        p_values.resize(self.count, Fixed::ONE);
        let adjusted = others.into_iter().zip(holm(&p_values));
        regressed
            .extend(adjusted.filter(|it| Fixed::ONE - it.1 >= policy.confidence).map(|it| it.0));
        regressed.order_by_key(|it| it.comparison.delta);
        regressed
    }
}

#[derive(Clone, Copy)]
struct PairedMetric<'a> {
    pairing: &'a Pairing<'a>,
    column: usize,
}

impl<'a> PairedMetric<'a> {
    fn replies(self, row: usize) -> [Vec<&'a Tally>; 2] {
        let now = self.pairing.now.rows[row].each_reply(self.column);
        [self.pairing.earlier_replies(row, self.column).collect(), now.collect()]
    }

    fn paired(self, rows: impl Iterator<Item = usize>) -> Vec<usize> {
        rows.filter(|&row| self.pairing.both_tallies(row, self.column).is_some()).collect()
    }

    /// How many of `rows` differ in that `part` of their tallies.
    fn changes(self, rows: &[usize], part: impl Fn(&'a Tally) -> Option<&'a Tally>) -> usize {
        let tallies = rows.iter().filter_map(|&row| self.pairing.both_tallies(row, self.column));
        tallies.filter(|[before, now]| part(before) != part(now)).count()
    }

    fn tag(self, tag: &str, rows: Vec<usize>, reduce: &Reduce<'_>) -> SliceScores {
        let pooling = self.pairing.now.columns[self.column].pooling;
        let replies = |row| self.replies(row).map(|side| side.into_iter().cloned().collect());
        let reduce = |tallies: &[Tally]| reduce(self.column, tallies);
        self.scores(Slice::Tag(tag.into()), rows, pooling, replies, reduce)
    }

    /// The rows of each assertion that enough cases have for it to regress by itself.
    fn shared_assertions(self, rows: &[usize]) -> BTreeMap<&'a str, Vec<usize>> {
        let mut shared: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        for (row, [_, now]) in
            rows.iter().filter_map(|&row| Some((row, self.pairing.both_tallies(row, self.column)?)))
        {
            now.named().for_each(|(name, _)| shared.entry(name).or_default().push(row));
        }
        shared.retain(|_, rows| rows.len() >= FEWEST_CHANGES);
        shared
    }

    fn assertion(self, name: &str, rows: Vec<usize>) -> SliceScores {
        let replies = |row| scored_on(&[name], self.replies(row));
        self.scores(Slice::Assertion(name.into()), rows, Pooling::Mean, replies, Tally::mean)
    }

    /// `None` if no assertion fell further than its case did, so that the metric shows every drop.
    fn held_assertions(self, rows: Vec<usize>) -> Option<SliceScores> {
        let hides_a_drop = |[before, now]: [&Tally; 2]| {
            let drop = |before: &Tally, now: &Tally| before.parts()[0] - now.parts()[0];
            let of_case = drop(before, now).max(Fixed::ZERO);
            let mut parts = now.named().filter_map(|(name, now)| Some((before.part(name)?, now)));
            parts.any(|(before, now)| drop(before, now) > of_case)
        };
        // Under `measure: each` the metric itself counts every assertion.
        let is_needed = self.pairing.now.columns[self.column].pooling == Pooling::Mean
            && rows
                .iter()
                .filter_map(|&row| self.pairing.both_tallies(row, self.column))
                .any(hides_a_drop);
        let replies = |row| {
            let replies = self.replies(row);
            scored_on(&guarded(&replies), replies)
        };
        is_needed
            .then(|| self.scores(Slice::HeldAssertions, rows, Pooling::Mean, replies, Tally::mean))
    }

    /// The tallies of the run are from the passes that all of `rows` got.
    fn scores(
        self,
        slice: Slice,
        rows: Vec<usize>,
        pooling: Pooling,
        replies: impl Fn(usize) -> [Vec<Tally>; 2],
        reduce: impl Fn(&[Tally]) -> Tally,
    ) -> SliceScores {
        let Self { pairing, column } = self;
        let counts = rows.iter().map(|&row| pairing.now.rows[row].each_reply(column).count());
        let passes = counts.min().unwrap_or(1);
        let side = |row: usize, replies: Vec<Tally>, counted: usize| {
            let (tally, replies) = match &replies[..] {
                [only] => (only.clone(), Box::default()),
                all => (
                    reduce(&all[..counted.min(all.len())]),
                    replies.into_iter().map(|it| [Some(it)].into()).collect(),
                ),
            };
            let cluster = match pairing.cluster(row) {
                Cluster::Named(name) => Some(name.into()),
                _ => None,
            };
            let id = pairing.now.rows[row].id.clone();
            Row { id, cluster, tallies: [Some(tally)].into(), replies, ..Row::default() }
        };
        let sides = |&row: &usize| {
            let ([before, now], errored) = (replies(row), pairing.now.has_errored(row, column));
            (side(row, before, usize::MAX), Row { errored, ..side(row, now, passes) })
        };
        let (before, now) = rows.iter().map(sides).unzip();
        let column = Column {
            name: String::new(),
            pooling,
            of_pairs: false,
            signature: String::new().into(),
        };
        let [before, now] =
            [before, now].map(|rows| Scores { columns: vec![column.clone()], rows });
        SliceScores { slice, rows, before, now, shares_draws: pairing.shares_draws }
    }
}

fn holds(tally: &Tally, assertion: &str) -> bool {
    tally.part(assertion).is_some_and(|part| part.parts()[0] == Fixed::ONE)
}

/// The assertions of a case that count. If some always held and now never do, the case is lost
/// whatever the others do. Otherwise all count but those that hold on neither side.
fn guarded<'a>([before, now]: &[Vec<&'a Tally>; 2]) -> Vec<&'a str> {
    let names = || now.iter().take(1).flat_map(|tally| tally.named()).map(|(name, _)| name);
    let ever_holds = |side: &[&Tally], name| side.iter().any(|tally| holds(tally, name));
    let is_broken =
        |&name: &&'a str| before.iter().all(|tally| holds(tally, name)) && !ever_holds(now, name);
    let broken: Vec<&str> = names().filter(is_broken).collect();
    if !broken.is_empty() {
        return broken;
    }
    names().filter(|name| ever_holds(before, name) || ever_holds(now, name)).collect()
}

/// For each reply of each side, whether all of `assertions` hold.
fn scored_on(assertions: &[&str], sides: [Vec<&Tally>; 2]) -> [Vec<Tally>; 2] {
    let score = |tally| Tally::score(assertions.iter().all(|name| holds(tally, name)));
    sides.map(|replies| replies.into_iter().map(score).collect())
}
