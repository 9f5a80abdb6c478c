//! Cases summed into the clusters that a bootstrap draws.

use std::collections::BTreeMap;

use crate::baseline::Cluster;
use crate::stats::Units;

/// One row of `width` sums for each cluster: its number of cases, then what `add` puts there. A
/// negated half comes after its case, as it does in a suite and in the order of ids.
pub(super) fn sum_by_cluster<'a, T>(
    cases: impl DoubleEndedIterator<Item = (Cluster<'a>, T)>,
    width: usize,
    mut add: impl FnMut(T, &mut [i64]),
) -> Units {
    let mut units = Units::default();
    let mut shared: BTreeMap<Cluster<'a>, Vec<i64>> = BTreeMap::new();
    let (zeroes, mut alone) = (|| vec![0; width], vec![0; width]);
    let mut add = |case, sums: &mut [i64]| {
        sums[0] += 1;
        add(case, sums);
    };
    // Going backwards, a negated half is met before its case. So a case that stands alone need not be
    // stored.
    for (cluster, case) in cases.rev() {
        match cluster {
            Cluster::Case(_) if !shared.contains_key(&cluster) => {
                alone.fill(0);
                add(case, &mut alone);
                units.add(&alone, 1);
            }
            Cluster::NegatedHalfOf(id) => {
                add(case, shared.entry(Cluster::Case(id)).or_insert_with(zeroes))
            }
            _ => add(case, shared.entry(cluster).or_insert_with(zeroes)),
        }
    }
    shared.values().for_each(|sums| units.add(sums, 1));
    units
}
