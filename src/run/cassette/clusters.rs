//! Cases that got the same sampled response, and so are not independent.

use std::collections::{BTreeMap, HashMap};

use crate::baseline::{Cluster, Scores};
use crate::case::Case;

/// The ids in each cluster that a baseline names.
pub(super) fn of_baseline(baseline: &Scores) -> Vec<Vec<&str>> {
    let mut groups = BTreeMap::<&str, Vec<&str>>::new();
    for (name, row) in baseline.rows.iter().filter_map(|row| Some((row.cluster.as_ref()?, row))) {
        groups.entry(name).or_default().push(&row.id);
    }
    groups.into_values().collect()
}

/// Puts the cases of each of `groups`, by their ids, in one cluster.
pub(super) fn join(cases: &mut [Case], groups: &[Vec<&str>]) {
    if !groups.is_empty() {
        joined(cases, groups).into_iter().for_each(|(at, name)| cases[at].cluster = Some(name));
    }
}

/// The position of each case whose cluster is joined with another, and the name that they then have.
fn joined(cases: &[Case], groups: &[Vec<&str>]) -> Vec<(usize, String)> {
    let positions: HashMap<&str, usize> = cases.iter().map(|case| &*case.id).zip(0..).collect();
    let mut first_of_cluster = BTreeMap::new();
    let own: Vec<usize> = (cases.iter().zip(0..))
        .map(|(case, at)| {
            let cluster = match Cluster::of(&case.id, case.cluster.as_deref()) {
                Cluster::NegatedHalfOf(id) => Cluster::Case(id),
                cluster => cluster,
            };
            *first_of_cluster.entry(cluster).or_insert(at)
        })
        .collect();
    let mut sets = Sets(own.clone());
    for group in groups {
        let members: Vec<usize> =
            group.iter().filter_map(|id| positions.get(id).copied()).collect();
        members.windows(2).for_each(|pair| sets.join(pair[0], pair[1]));
    }
    let mut members: HashMap<usize, Vec<usize>> = HashMap::new();
    (0..cases.len()).for_each(|case| members.entry(sets.root(case)).or_default().push(case));
    let grown = members.into_values().filter(|all| all.iter().any(|&it| own[it] != own[all[0]]));
    let named = |all: Vec<usize>| {
        // A cluster that the suite names keeps its name, and no name depends on the order of cases.
        let given = all.iter().filter_map(|&case| cases[case].cluster.clone()).min();
        let first = all.iter().map(|&case| &cases[case].id).min();
        let name = given.or(first.map(|id| format!("same request as {id}"))).unwrap_or_default();
        all.into_iter().map(move |case| (case, name.clone()))
    };
    grown.flat_map(named).collect()
}

/// Disjoint sets, as the parent of each member.
struct Sets(Vec<usize>);

impl Sets {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other)] = one.min(other);
    }
}
