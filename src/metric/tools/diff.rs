//! How a reply's calls differ from the expected ones, in words and as a diff.

use std::collections::HashSet;

use super::options::{Leftover, Leftovers};
use super::pairing::{Actual, CallPairing};
use crate::case::{ExpectedCall, ToolCall, WrongCall};
use crate::document::Node;
use crate::metric::excerpt::{excerpt, shortened};
use crate::metric::{DiffLine, Note, Sign};
use crate::pattern::Mismatch;
use crate::text::thousands;

/// Finding the nearest call takes time, so faults beyond these are only marked.
const MOST_EXPLAINED: usize = 20;
/// Later pairs of calls get only their reason, which names each wrong argument.
const MOST_SIDE_BY_SIDE: usize = 3;
const LONGEST_CALL: usize = 150;

/// An expected call, an actual one, or the two that were most likely meant for each other.
struct Fault<'a> {
    /// Its index in the pairing.
    expected: Option<usize>,
    actual: Option<&'a Actual<'a>>,
}

pub(super) struct Diff<'a> {
    pairing: &'a CallPairing<'a>,
    faults: Vec<Fault<'a>>,
    /// The case's `expected_calls` were expected, and not a `value`.
    is_of_case: bool,
}

impl<'a> Diff<'a> {
    /// `None` if nothing is left over but what is `allowed`.
    pub fn of(pairing: &'a CallPairing<'a>, allowed: Leftovers) -> Option<Self> {
        let mut missing: Vec<usize> =
            (0..pairing.expected.len()).filter(|&at| pairing.partners[at].is_none()).collect();
        let mut extra: Vec<&Actual<'_>> =
            pairing.actual.iter().filter(|it| !it.is_paired).collect();
        let apart = |expected: usize, actual| distance(pairing, pairing.expected[expected], actual);
        let mut faults = Vec::new();
        if allowed.missing == Leftover::Fail {
            for expected in std::mem::take(&mut missing) {
                let near = extra.iter().take_while(|_| faults.len() < MOST_EXPLAINED);
                let actual =
                    nearest(near.map(|it| apart(expected, *it))).map(|at| extra.remove(at));
                faults.push(Fault { expected: Some(expected), actual });
            }
        }
        if allowed.extra == Leftover::Fail {
            for actual in extra {
                let near = missing.iter().take_while(|_| faults.len() < MOST_EXPLAINED);
                let expected =
                    nearest(near.map(|it| apart(*it, actual))).map(|at| missing.remove(at));
                faults.push(Fault { expected, actual: Some(actual) });
            }
        }
        let is_of_case = pairing.rules.value.is_none();
        (!faults.is_empty()).then_some(Self { pairing, faults, is_of_case })
    }

    /// Words the diff on one line, as the reason of an assertion must be.
    pub fn in_words(&self) -> Note {
        let clause = |fault: &Fault<'a>| match (self.expected(fault), fault.actual) {
            (Some(expected), None) => format!("{} is missing", shown(expected)),
            (None, Some(actual)) => {
                format!("{}{} was not expected", self.number(fault), shown(actual.call))
            }
            _ => self.reason(fault),
        };
        let clauses = self.faults.iter().take(MOST_EXPLAINED).map(clause);
        let words = clauses.chain(and_more(self.faults.len())).collect::<Vec<_>>().join("; ");
        Note::of_calls(words, self.wrong_calls(&self.faults))
    }

    /// For each fault, a line that says what it is, then the expected call and the actual one.
    pub fn in_lines(&self) -> Note {
        let line =
            |sign, text, faults| DiffLine { sign, text, wrong_calls: self.wrong_calls(faults) };
        let (explained, rest) = self.faults.split_at(self.faults.len().min(MOST_EXPLAINED));
        let mut lines = Vec::new();
        for (number, fault) in explained.iter().enumerate() {
            lines.push(line(Sign::Reason, self.reason(fault), std::slice::from_ref(fault)));
            if number >= MOST_SIDE_BY_SIDE && fault.expected.is_some() && fault.actual.is_some() {
                continue;
            }
            lines.extend(self.expected(fault).map(|it| line(Sign::Expected, shown(it), &[])));
            lines.extend(fault.actual.map(|it| line(Sign::Called, shown(it.call), &[])));
        }
        lines.extend(and_more(self.faults.len()).map(|more| line(Sign::Reason, more, rest)));
        Note::Calls(lines.into())
    }

    fn expected(&self, fault: &Fault<'a>) -> Option<&'a ExpectedCall> {
        fault.expected.map(|at| self.pairing.expected[at])
    }

    fn number(&self, fault: &Fault<'a>) -> String {
        fault.actual.map(|it| number(it.position, self.pairing.made)).unwrap_or_default()
    }

    /// The ways in which the actual call's arguments differ from those of the expected one.
    fn mismatches(&self, fault: &Fault<'a>) -> Vec<Mismatch<'a>> {
        let pair = self.expected(fault).zip(fault.actual);
        match pair.filter(|(expected, actual)| !self.pairing.fits(expected, actual)) {
            Some((
                ExpectedCall { arguments: Some(pattern), .. },
                Actual { arguments: Ok(value), .. },
            )) => pattern.mismatches(value, self.pairing.rules.leniency()),
            _ => Vec::new(),
        }
    }

    fn wrong_calls(&self, faults: &[Fault<'a>]) -> Vec<WrongCall> {
        let of_fault = |fault: &Fault<'a>| {
            let made = fault.actual.map(|Actual { position, arguments, .. }| {
                let wrong: HashSet<_> = self.mismatches(fault).iter().map(Mismatch::key).collect();
                let entries = arguments.iter().flat_map(Node::entries).enumerate();
                let arguments = entries.filter(|(_, it)| wrong.contains(&Some(&*it.key)));
                WrongCall::Made {
                    position: *position,
                    arguments: arguments.map(|it| it.0).collect(),
                }
            });
            let expected = fault.expected.filter(|_| self.is_of_case);
            let expected =
                expected.map(|at| WrongCall::Expected { position: self.pairing.listed_at[at] });
            made.into_iter().chain(expected)
        };
        faults.iter().flat_map(of_fault).collect()
    }

    fn reason(&self, of: &Fault<'a>) -> String {
        let (expected, actual) = (self.expected(of), of.actual);
        let name = expected.map(|it| &*it.name).or(actual.map(|it| it.call.name()));
        let name = name.unwrap_or_default();
        let has_pair = self.pairing.actual.iter().any(|it| it.is_paired && it.call.name == name);
        let fault = match (expected, actual.map(|it| (it, &it.arguments))) {
            (Some(expected), Some((actual, _))) if self.pairing.fits(expected, actual) => {
                "was called out of order".into()
            }
            (_, Some((_, Err(why)))) => format!("has arguments that are {why}"),
            (Some(_), Some(_)) => {
                let all = self.mismatches(of);
                let each = all.iter().take(MOST_EXPLAINED).map(ToString::to_string);
                each.chain(and_more(all.len())).collect::<Vec<_>>().join("; ")
            }
            (_, None) if has_pair => "was called too few times".into(),
            (_, None) if self.pairing.actual.is_empty() => {
                "was not called, nor any other tool".into()
            }
            (_, None) => "was not called".into(),
            _ if has_pair => "was called too many times".into(),
            _ => "was called, and not expected".into(),
        };
        format!("{}`{}` {}", self.number(of), excerpt(name), fault.replace(char::is_control, " "))
    }
}

/// Says that the calls at these positions, among all that were made, are forbidden.
pub(super) fn of_forbidden(positions: &[usize], made: &[ToolCall]) -> Note {
    let clause = |&at: &usize| format!("{}{} was called", number(at, made.len()), shown(&made[at]));
    let clauses = positions.iter().take(MOST_EXPLAINED).map(clause);
    let words = clauses.chain(and_more(positions.len())).collect::<Vec<_>>().join("; ");
    let wrong = |&position: &usize| WrongCall::Made { position, arguments: Vec::new() };
    Note::of_calls(words, positions.iter().map(wrong).collect())
}

/// Says which call is meant, unless only one was made.
fn number(position: usize, made: usize) -> String {
    if made > 1 { format!("call {}: ", position + 1) } else { String::new() }
}

fn and_more(all: usize) -> Option<String> {
    (all > MOST_EXPLAINED).then(|| format!("… and {} more", thousands(all - MOST_EXPLAINED)))
}

fn shown(call: &impl ToString) -> String {
    shortened(&call.to_string(), LONGEST_CALL)
}

fn nearest(distances: impl Iterator<Item = Option<usize>>) -> Option<usize> {
    distances.enumerate().filter_map(|(at, distance)| Some((distance?, at))).min().map(|it| it.1)
}

/// How many arguments are wrong. `None` for calls to different tools.
fn distance(
    pairing: &CallPairing<'_>,
    expected: &ExpectedCall,
    actual: &Actual<'_>,
) -> Option<usize> {
    (*expected.name == actual.call.name).then(|| match (&expected.arguments, &actual.arguments) {
        _ if pairing.fits(expected, actual) => 0,
        (Some(pattern), Ok(value)) => 1 + pattern.members_missed(value, pairing.rules.leniency()),
        _ => usize::MAX,
    })
}
