//! Cases that got the same sampled response, and so are not independent.

use std::collections::{BTreeMap, HashMap};

use crate::baseline::Cluster;
use crate::case::Case;

/// Puts the two cases of each of `pairs`, by their ids, in one cluster.
pub(crate) fn join_clusters(cases: &mut [Case], pairs: &[[String; 2]]) {
    if !pairs.is_empty() {
        joined(cases, pairs).into_iter().for_each(|(at, name)| cases[at].cluster = Some(name));
    }
}

/// The position of each case whose cluster is joined with another, and the name that they then have.
fn joined(cases: &[Case], pairs: &[[String; 2]]) -> Vec<(usize, String)> {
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
    for pair in pairs {
        if let [Some(&one), Some(&other)] = pair.each_ref().map(|id| positions.get(id.as_str())) {
            sets.join(one, other);
        }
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
