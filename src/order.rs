//! Sorting that is quick to compile.
//!
//! The standard library's sort is compiled anew for each closure, and a hundred of those were a
//! twelfth of this crate's code in an unoptimised build. These methods share one copy. A sort in
//! an inner loop should still use the standard library's, which makes no indirect calls.

use std::cmp::Ordering;

/// Stable sorts, like the slice methods whose names start with `sort`.
pub(crate) trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (a, b) in swaps_to_sort(self.len(), &mut |a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// The swaps that sort `count` items, which `compare` takes by their positions.
fn swaps_to_sort(
    count: usize,
    compare: &mut dyn FnMut(usize, usize) -> Ordering,
) -> Vec<(usize, usize)> {
    let mut swaps = Vec::new();
    if (1..count).all(|next| compare(next - 1, next).is_le()) {
        return swaps;
    }
    // The item at `sources[place]` belongs at `place`. Each cycle of that permutation is followed once.
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|&a, &b| compare(a, b));
    for start in 0..count {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut sources[place], place);
            if source == start {
                break;
            }
            swaps.push((place, source));
            place = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_is_that_of_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 0..200 {
            let mut ours = Vec::from_iter((0..count).map(|place| (random.u8(..20), place)));
            let mut standard = ours.clone();
            ours.order_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
