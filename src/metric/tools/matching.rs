//! The largest pairing of expected and actual calls. Comparing two calls is what takes time, so each
//! method asks only about the pairs that it could use.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::VecDeque;

use crate::order::Order;

/// For each expected call, the position of the actual one that it is paired with.
pub(super) type Partners = Vec<Option<usize>>;

/// The actual calls that may fit an expected one.
pub(super) struct Candidates<'a> {
    /// Their positions, ascending.
    calls: Cow<'a, [usize]>,
    verdicts: Vec<OnceCell<bool>>,
    compare: Box<dyn Fn(usize) -> bool + 'a>,
}

impl<'a> Candidates<'a> {
    /// `compare` says whether the call at a position fits. It is asked once at most.
    pub fn new(calls: Cow<'a, [usize]>, compare: impl Fn(usize) -> bool + 'a) -> Self {
        Self { verdicts: vec![OnceCell::new(); calls.len()], calls, compare: Box::new(compare) }
    }

    fn fits(&self, nth: usize) -> bool {
        *self.verdicts[nth].get_or_init(|| (self.compare)(self.calls[nth]))
    }
}

/// A maximum bipartite matching, by Kuhn's augmenting paths.
pub(super) fn in_any_order(candidates: &[&Candidates<'_>], actual: usize) -> Partners {
    let mut partners: Partners = vec![None; candidates.len()];
    let mut owners: Vec<Option<usize>> = vec![None; actual];
    // A search that fails leaves its marks, as no path leads through them until the pairs change.
    let mut reached_from: Vec<Option<usize>> = vec![None; actual];
    // Those with the least choice go first, which leaves the fewest pairs to be undone.
    let mut starts: Vec<usize> = (0..candidates.len()).collect();
    starts.order_by_key(|&expected| candidates[expected].calls.len());
    for start in starts {
        let free_for = |expected: usize| {
            let row = candidates[expected];
            let mut calls = row.calls.iter().enumerate();
            let found = calls.find(|&(nth, &call)| owners[call].is_none() && row.fits(nth));
            found.map(|(_, &call)| (call, expected))
        };
        let (mut queue, mut last_step) = (VecDeque::from([start]), free_for(start));
        while let Some(expected) = queue.pop_front().filter(|_| last_step.is_none()) {
            let row = candidates[expected];
            last_step = row.calls.iter().enumerate().find_map(|(nth, &call)| {
                let owner =
                    owners[call].filter(|_| reached_from[call].is_none() && row.fits(nth))?;
                reached_from[call] = Some(expected);
                queue.push_back(owner);
                free_for(owner)
            });
        }
        if last_step.is_none() {
            continue;
        }
        while let Some((call, expected)) = last_step {
            owners[call] = Some(expected);
            let given_up = partners[expected].replace(call);
            last_step = given_up.and_then(|call| Some((call, reached_from[call]?)));
        }
        reached_from.fill(None);
    }
    partners
}

/// A longest common subsequence, by the method of Hunt and Szymanski (1977).
pub(super) fn in_listed_order(candidates: &[&Candidates<'_>]) -> Partners {
    struct Link {
        expected: usize,
        call: usize,
        before: Option<usize>,
    }
    // `ends[n]` is the link at which a chain of n + 1 pairs can end earliest.
    let (mut links, mut ends): (Vec<Link>, Vec<usize>) = Default::default();
    for (expected, row) in candidates.iter().enumerate() {
        let (mut length, mut earlier_ends) = (0, Vec::<(usize, usize)>::new());
        for (nth, &call) in row.calls.iter().enumerate() {
            while length < ends.len() && links[ends[length]].call < call {
                length += 1;
            }
            let is_gain = earlier_ends.last().is_none_or(|&(found, _)| found < length)
                && ends.get(length).is_none_or(|&end| call < links[end].call);
            if is_gain && row.fits(nth) {
                earlier_ends.push((length, links.len()));
                let before = length.checked_sub(1).map(|it| ends[it]);
                links.push(Link { expected, call, before });
            }
        }
        for (length, link) in earlier_ends {
            ends.resize(ends.len().max(length + 1), link);
            ends[length] = link;
        }
    }
    let mut partners = vec![None; candidates.len()];
    for link in std::iter::successors(ends.last().copied(), |&link| links[link].before) {
        partners[links[link].expected] = Some(links[link].call);
    }
    partners
}
