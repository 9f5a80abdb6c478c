//! Assertions as every report words them.

use std::collections::BTreeMap;

use super::figures::and_more;
use crate::outcome::{AssertionOutcome, CaseOutcome};
use crate::stats::Fixed;
use crate::text::{counted, excerpt, plain, thousands};

/// The labelled lines for one assertion: what and where it is, then why it does not hold.
pub(crate) fn fields(assertion: &AssertionOutcome) -> Vec<(&'static str, String)> {
    const LONGEST_REASON: usize = 600;
    let AssertionOutcome { text, place, held, reason, .. } = assertion;
    let label = match assertion.holds() {
        true => "holds",
        false if assertion.has_stopped_holding() => "broke",
        false => "fails",
    };
    let share = match *held {
        Fixed::ZERO | Fixed::ONE => String::new(),
        held => format!(", in {:.0}% of the replies", 100.0 * (1.0 - held.get())),
    };
    let reason = reason.as_ref().map(|reason| ("why", plain(&excerpt(reason, LONGEST_REASON))));
    [(label, plain(&format!("{text} ({place}){share}")))].into_iter().chain(reason).collect()
}

/// The same for each assertion of a case that does not hold, those that held before first. A case
/// that errored has none, as nothing is known of them.
pub(crate) fn missed(case: &CaseOutcome) -> Vec<(&'static str, String)> {
    const MOST_SHOWN: usize = 8;
    let is_missed =
        |it: &&AssertionOutcome| !it.holds() && (it.reason.is_some() || case.now.error.is_none());
    let mut missed: Vec<_> = case.assertions().iter().filter(is_missed).collect();
    missed.sort_by_key(|assertion| !assertion.has_stopped_holding());
    let more = and_more(missed.len(), MOST_SHOWN).map(|more| ("", more));
    missed.into_iter().take(MOST_SHOWN).flat_map(fields).chain(more).collect()
}

/// The assertions that stopped holding in `cases`, the commonest first, under a heading.
pub(super) fn broken(cases: &[&CaseOutcome]) -> Vec<String> {
    const MOST_SHOWN: usize = 8;
    let mut by_text: BTreeMap<&str, Vec<(&CaseOutcome, &AssertionOutcome)>> = BTreeMap::new();
    for &case in cases.iter().filter(|case| case.now.error.is_none()) {
        for assertion in case.assertions().iter().filter(|it| it.has_stopped_holding()) {
            by_text.entry(&assertion.text).or_default().push((case, assertion));
        }
    }
    let mut groups: Vec<_> = by_text.into_values().collect();
    groups.sort_by_key(|group| (std::cmp::Reverse(group.len()), &group[0].1.place));
    let count = |groups: &[Vec<_>]| groups.iter().map(Vec::len).sum::<usize>();
    let line = |group: &Vec<(&CaseOutcome, &AssertionOutcome)>| {
        let (case, AssertionOutcome { text, place, .. }) = group[0];
        let others = match group.len() - 1 {
            0 => String::new(),
            more => format!(" and {}", counted(more, "more case")),
        };
        plain(&format!("  {text} ({place}), in {}{others}", excerpt(&case.id, 60)))
    };
    let (shown, rest) = groups.split_at(groups.len().min(MOST_SHOWN));
    let heading = format!("{} stopped holding:", counted(count(&groups), "assertion"));
    let more = (!rest.is_empty()).then(|| format!("  … and {} more", thousands(count(rest))));
    let heading = (!groups.is_empty()).then_some(heading);
    heading.into_iter().chain(shown.iter().map(line)).chain(more).collect()
}
