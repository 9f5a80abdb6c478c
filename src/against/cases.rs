//! Which of the branch's cases is which of the ref's.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::baseline::Scores;
use crate::case::{Case, CaseField, KeyOrder};
use crate::order::Order;
use crate::stats::Fixed;
use crate::suite::Suite;

/// For each of the ref's cases, its position in the branch's suite.
pub(super) type Matches = Vec<Option<usize>>;

/// The ref's version of each case that keeps its input but expects or asserts something else, by position.
pub(crate) type EditedCases = BTreeMap<usize, EarlierCase>;

pub(crate) struct EarlierCase {
    pub case: Case,
    /// For each of the branch's metrics, whether it scores the case on both sides.
    pub covers: Vec<bool>,
}

/// How the branch's cases differ from the ref's. By default they do not.
#[derive(Default)]
pub(crate) struct RefCases {
    pub edited: EditedCases,
    /// Maps each of the ref's metrics to the branch's ids for the cases that it scores on the ref.
    covered: HashMap<String, HashSet<String>>,
}

/// A case is itself if it keeps its input, under any id. Failing that, it is known by its id.
pub(super) fn match_cases(theirs: &[Case], ours: &[Case]) -> Matches {
    fn pass<'a, K: Hash + Eq>(
        matches: &mut Matches,
        [theirs, ours]: [&'a [Case]; 2],
        key: impl Fn(&'a Case) -> K,
    ) {
        let taken: HashSet<usize> = matches.iter().flatten().copied().collect();
        let mut free: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (position, case) in ours.iter().enumerate().filter(|it| !taken.contains(&it.0)) {
            free.entry(key(case)).or_default().push_back(position);
        }
        for (case, slot) in theirs.iter().zip(matches).filter(|(_, slot)| slot.is_none()) {
            *slot = free.get_mut(&key(case)).and_then(VecDeque::pop_front);
        }
    }
    let (mut matches, sides) = (vec![None; theirs.len()], [theirs, ours]);
    pass(&mut matches, sides, |case| (&case.id, case.fingerprint()));
    pass(&mut matches, sides, Case::fingerprint);
    pass(&mut matches, sides, |case| (&case.id, input_of(case)));
    pass(&mut matches, sides, input_of);
    pass(&mut matches, sides, |case| &case.id);
    matches
}

/// The positions of each case that both sides have: theirs, and ours.
pub(super) fn shared(matches: &Matches) -> impl Iterator<Item = (usize, usize)> {
    matches.iter().enumerate().filter_map(|(their, our)| Some((their, (*our)?)))
}

pub(super) fn input_of(case: &Case) -> u64 {
    case.input_digest(KeyOrder::Sorted)
}

impl RefCases {
    pub(super) fn new(theirs: &Suite, ours: &Suite, matches: &Matches) -> Self {
        // A function of the user's, or a placeholder, may take the right answer from what no
        // fingerprint covers.
        let has_own_metric = ours.metrics.iter().any(|declared| declared.metric.is_users());
        let reads_metadata =
            |case| ours.metrics.iter().any(|it| it.metric.reads(case, CaseField::Metadata));
        let differs = |before: &Case, now| {
            before.fingerprint() != Case::fingerprint(now)
                || (has_own_metric && before.tags != now.tags)
                || (before.metadata() != now.metadata() && reads_metadata(now))
        };
        let is_edited = |their: usize| {
            matches[their].is_some_and(|our| differs(&theirs.cases[their], &ours.cases[our]))
        };
        let mut edited = EditedCases::new();
        for (their, our) in shared(matches) {
            let case = &theirs.cases[their];
            // Such a case has no earlier score to keep, or no present one.
            if case.known_failure().or(ours.cases[our].known_failure()).is_some() {
                continue;
            }
            // The halves of a negation pair are scored together.
            let other_half =
                case.pair.as_ref().map(|it| if it.is_negated_half { their - 1 } else { their + 1 });
            if (is_edited(their) || other_half.is_some_and(is_edited))
                && input_of(case) == input_of(&ours.cases[our])
            {
                let covers = ours.metrics.iter().map(|declared| {
                    let there = theirs.metrics.iter().find(|it| it.name == declared.name);
                    declared.covers[our] && there.is_some_and(|it| it.covers[their])
                });
                edited.insert(our, EarlierCase { case: case.clone(), covers: covers.collect() });
            }
        }
        let with_threshold = theirs.metrics.iter().filter(|declared| declared.limits.are_set());
        let covered = with_threshold.map(|declared| {
            let ids = shared(matches)
                .filter(|it| declared.covers[it.0])
                .map(|it| ours.cases[it.1].id.clone());
            (declared.name.clone(), ids.collect())
        });
        Self { edited, covered: covered.collect() }
    }

    /// The value of a metric that has a threshold on the ref, on the cases that it scores there.
    pub fn value(&self, on_ref: &Scores, column: usize, metric: &str) -> Option<Fixed> {
        let ids = self.covered.get(metric)?;
        let tallies = on_ref.scored(column).filter(|(row, _)| ids.contains(&row.id));
        on_ref.columns[column].pooling.pool(tallies.map(|(_, tally)| tally))
    }
}

/// Gives the rows of the ref's baseline the ids that their cases have on the branch.
pub(super) fn follow_renames(
    baseline: &mut Scores,
    theirs: &[Case],
    ours: &[Case],
    matches: &Matches,
) {
    let pairs =
        theirs.iter().zip(matches).filter_map(|(case, our)| Some((&case.id, &ours[(*our)?].id)));
    let renamed: HashMap<_, _> = pairs.filter(|(before, now)| before != now).collect();
    let reused: HashSet<_> = renamed.values().copied().collect();
    for row in &mut baseline.rows {
        match renamed.get(&row.id) {
            Some(id) => row.id.clone_from(id),
            // A removed case must not be taken for the one that now has its id.
            None if reused.contains(&row.id) => row.id.push_str(" (removed)"),
            None => {}
        }
    }
    baseline.rows.order_by(|a, b| a.id.cmp(&b.id));
}
