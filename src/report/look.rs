//! A run of some cases, as a terminal shows it.

use std::collections::BTreeMap;

use super::close_up::CloseUp;
use super::figures::and_more;
use super::summary::state;
use super::{Paint, messages, replies, summary};
use crate::outcome::{Outcome, Purpose};
use crate::suite::Test;
use crate::text::{counted, plain, thousands};

pub(crate) const NO_GATE: &str =
    "This is no gate, and it wrote nothing. Only a whole run gives a verdict.";

/// With `cases`, a replay of every case shows every case.
pub(super) fn render(outcomes: &[Outcome], cases: bool, paint: Paint) -> String {
    let mut blocks = Vec::new();
    for outcome in outcomes {
        blocks.push(of_suite(outcome, cases, paint));
        let failed: Vec<&Test> = outcome.failures().filter(|_| !outcome.is_look()).collect();
        blocks.extend(messages(outcome, &failed, paint).into_iter().map(|it| it + "\n"));
    }
    let looks = outcomes.iter().filter_map(|it| it.partial.as_ref().zip(it.results()));
    let count: usize = looks.clone().map(|(partial, results)| partial.count(results)).sum();
    let mut faults = BTreeMap::new();
    for (_, fault) in looks.flat_map(|(partial, results)| partial.faults(results)) {
        *faults.entry(fault).or_insert(0) += 1;
    }
    let counts = faults.iter().map(|(&fault, &count)| format!("{} {fault}", thousands(count)));
    let found = match counts.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => paint.good("none errored, got worse or missed an assertion"),
        some => paint.bad(some),
    };
    let found = match outcomes.iter().filter(|it| !it.is_look() && !it.passed()).count() {
        0 => found,
        unrun => format!("{found}; {}", paint.bad(counted(unrun, "suite") + " could not be run")),
    };
    blocks.push(format!("evalgate: looked at {}: {found}.\n{NO_GATE}\n", counted(count, "case")));
    blocks.join("\n")
}

/// The text ends in a line break.
pub(crate) fn of_suite(outcome: &Outcome, all_cases: bool, paint: Paint) -> String {
    const MOST_SHOWN: usize = 10;
    let Some((partial, results)) = outcome.partial.as_ref().zip(outcome.results()) else {
        return summary(outcome, paint);
    };
    let title =
        format!("{}: {}", paint.named(&plain(&outcome.name), &outcome.file), state(outcome, paint));
    let spent = replies::spent(results).map(|spent| format!("  {spent}\n")).unwrap_or_default();
    let Purpose::Look { is_of_every_case, .. } = partial.purpose else {
        return format!("{title}\n{spent}");
    };
    let mut blocks =
        vec![if is_of_every_case { summary(outcome, paint) } else { format!("{title}\n{spent}") }];
    let (cases, most): (Vec<_>, _) = match is_of_every_case && !all_cases {
        true => (partial.faults(results).map(|(case, _)| case).collect(), MOST_SHOWN),
        false => (results.cases.iter().collect(), usize::MAX),
    };
    let close_up = CloseUp::new(results, paint);
    for case in cases.iter().take(most) {
        let standing = match results.fault(case) {
            _ if !partial.is_chosen(case) => {
                paint.faint("  not chosen, but a chosen case needs it")
            }
            Some(fault) => format!("  {}", paint.bad(fault)),
            None => String::new(),
        };
        let lines = close_up.in_full(case).join("\n");
        blocks.push(format!("---- {} ----{standing}\n{lines}\n", close_up.heading(case)));
    }
    blocks.extend(and_more(cases.len(), most).map(|more| paint.with_how_to_list(&more) + "\n"));
    blocks.join("\n")
}
