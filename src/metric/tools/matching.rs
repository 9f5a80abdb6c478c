//! The largest pairing of expected and actual calls, given which of them fit.

use std::collections::VecDeque;

/// For each expected call, the position of the actual one that it is paired with.
pub(super) type Partners = Vec<Option<usize>>;

/// A maximum bipartite matching, by Kuhn's augmenting paths. `fits` has, for each expected call, the
/// positions of the actual calls that fit it.
pub(super) fn in_any_order(fits: &[&[usize]], actual: usize) -> Partners {
    let mut partners: Partners = vec![None; fits.len()];
    let mut owners: Vec<Option<usize>> = vec![None; actual];
    // A search that fails leaves its marks, as no path leads through them until the pairs change.
    let mut reached_from: Vec<Option<usize>> = vec![None; actual];
    for start in 0..fits.len() {
        let (mut queue, mut free) = (VecDeque::from([start]), None);
        while let Some(expected) = queue.pop_front().filter(|_| free.is_none()) {
            for &call in fits[expected] {
                if reached_from[call].is_some() {
                    continue;
                }
                reached_from[call] = Some(expected);
                let Some(owner) = owners[call] else {
                    free = Some(call);
                    break;
                };
                queue.push_back(owner);
            }
        }
        if free.is_none() {
            continue;
        }
        while let Some((call, expected)) = free.and_then(|call| Some((call, reached_from[call]?))) {
            owners[call] = Some(expected);
            free = partners[expected].replace(call);
        }
        reached_from.fill(None);
    }
    partners
}

/// A longest common subsequence, by the method of Hunt and Szymanski (1977). Each of `fits` ascends.
pub(super) fn in_listed_order(fits: &[&[usize]]) -> Partners {
    struct Link {
        expected: usize,
        call: usize,
        before: Option<usize>,
    }
    // `ends[n]` is the link at which a chain of n + 1 pairs can end earliest.
    let (mut links, mut ends): (Vec<Link>, Vec<usize>) = Default::default();
    for (expected, calls) in fits.iter().enumerate() {
        let mut length = ends.len();
        for &call in calls.iter().rev() {
            while length > 0 && links[ends[length - 1]].call >= call {
                length -= 1;
            }
            if length == ends.len() {
                ends.push(links.len());
            } else if call < links[ends[length]].call {
                ends[length] = links.len();
            } else {
                continue;
            }
            links.push(Link { expected, call, before: length.checked_sub(1).map(|it| ends[it]) });
        }
    }
    let mut partners = vec![None; fits.len()];
    for link in std::iter::successors(ends.last().copied(), |&link| links[link].before) {
        partners[links[link].expected] = Some(links[link].call);
    }
    partners
}
