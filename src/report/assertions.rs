//! Assertions as every report words them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::figures::and_more;
use super::outputs::Field;
use crate::order::Order;
use crate::outcome::{AssertionOutcome, CaseOutcome};
use crate::stats::Fixed;
use crate::text::{counted, excerpt, plain};

const MOST_SHOWN: usize = 8;

/// The assertions of one version of a case.
#[derive(Clone, Copy)]
pub(crate) struct Assertions<'a> {
    all: &'a [AssertionOutcome],
    has_errored: bool,
    are_of_ref: bool,
}

impl<'a> Assertions<'a> {
    pub fn of(case: &'a CaseOutcome) -> Self {
        Self { all: case.assertions(), has_errored: case.now.error.is_some(), are_of_ref: false }
    }

    /// The assertions that are compared with the baseline are the ref's, if the branch edited the case.
    pub fn compared(case: &'a CaseOutcome) -> Self {
        match &case.on_ref {
            Some(on_ref) => Self { all: &on_ref.assertions, are_of_ref: true, ..Self::of(case) },
            None => Self::of(case),
        }
    }

    pub fn every_one(self) -> Vec<Field> {
        self.all.iter().flat_map(|assertion| self.fields(assertion)).collect()
    }

    /// Lists the assertions that do not hold, starting with those that held before.
    pub fn missed(self) -> Vec<Field> {
        let mut missed: Vec<_> = self.known_misses().collect();
        missed.order_by_key(|it| (!it.has_broken, !it.holds_less_often()));
        let more = and_more(missed.len(), MOST_SHOWN).map(|more| ("", more));
        missed.into_iter().take(MOST_SHOWN).flat_map(|it| self.fields(it)).chain(more).collect()
    }

    /// A case that errored misses every assertion, which says nothing about any one of them.
    fn known_misses(self) -> impl Iterator<Item = &'a AssertionOutcome> {
        self.all.iter().filter(move |it| !it.holds() && (it.reason.is_some() || !self.has_errored))
    }

    /// Gives the assertion and its place, and then why it does not hold.
    fn fields(self, assertion: &AssertionOutcome) -> Vec<Field> {
        const LONGEST_REASON: usize = 600;
        let label = match assertion.holds() {
            true => "holds",
            false if assertion.has_broken => "broke",
            false => "fails",
        };
        let share = match assertion.held {
            Fixed::ZERO | Fixed::ONE => String::new(),
            held => format!(", in {:.0}% of the replies", 100.0 * (1.0 - held.get())),
        };
        let reason =
            assertion.reason.as_ref().map(|it| ("why", plain(&excerpt(it, LONGEST_REASON))));
        [(label, self.named(assertion) + &share)].into_iter().chain(reason).collect()
    }

    fn named(self, AssertionOutcome { text, place, .. }: &AssertionOutcome) -> String {
        // The ref's files were read from a temporary folder.
        plain(&match place.path().file_name().filter(|_| self.are_of_ref) {
            Some(file) => format!("{text} ({}:{} on the base)", file.display(), place.line),
            None => format!("{text} ({place})"),
        })
    }
}

/// The assertions that stopped holding in `cases`, the commonest first, under a heading. The list is
/// empty if all are in cases that are `detailed` anyway.
pub(super) fn broken<'a>(
    cases: impl Iterator<Item = &'a CaseOutcome>,
    detailed: &[&CaseOutcome],
) -> Vec<String> {
    let mut has_other_cases = false;
    // Maps an assertion's text to the first case in which it broke, and the number of such cases.
    let mut groups: BTreeMap<&str, (&CaseOutcome, &AssertionOutcome, usize)> = BTreeMap::new();
    for case in cases {
        for assertion in Assertions::compared(case).known_misses().filter(|it| it.has_broken) {
            groups.entry(&assertion.text).or_insert((case, assertion, 0)).2 += 1;
            has_other_cases |= detailed.iter().all(|it| it.id != case.id);
        }
    }
    if !has_other_cases {
        return Vec::new();
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.order_by_key(|&(_, assertion, count)| (Reverse(count), &assertion.place));
    let shown = &groups[..groups.len().min(MOST_SHOWN)];
    let [all, of_shown] = [&groups, shown].map(|groups| groups.iter().map(|it| it.2).sum());
    let line = |&(case, assertion, count): &(&CaseOutcome, _, usize)| {
        let (named, id) =
            (Assertions::compared(case).named(assertion), plain(&excerpt(&case.id, 60)));
        match count - 1 {
            0 => format!("  {named}, in {id}"),
            more => format!("  {named}, in {id} and {}", counted(more, "more case")),
        }
    };
    let heading = format!("{} stopped holding:", counted(all, "assertion"));
    let more = and_more(all, of_shown).map(|more| format!("  {more}"));
    [heading].into_iter().chain(shown.iter().map(line)).chain(more).collect()
}
