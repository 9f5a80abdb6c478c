//! How a reply's calls differ from the expected ones, in words and as a diff.

use super::options::{Leftover, Leftovers};
use super::pairing::{Actual, CallPairing};
use crate::case::ExpectedCall;
use crate::metric::excerpt::{excerpt, shortened};
use crate::metric::{Note, Sign};
use crate::text::thousands;

const MOST_SHOWN: usize = 6;
const LONGEST_CALL: usize = 150;

/// An expected call, an actual one, or the two that were most likely meant for each other.
struct Mismatch<'a> {
    expected: Option<&'a ExpectedCall>,
    actual: Option<&'a Actual<'a>>,
}

pub(super) struct Diff<'a> {
    pairing: &'a CallPairing<'a>,
    /// Only the first few faults are kept.
    faults: Vec<Mismatch<'a>>,
    /// How many calls are at fault beyond those.
    more: usize,
}

impl<'a> Diff<'a> {
    /// `None` if nothing is left over but what is `allowed`.
    pub fn of(pairing: &'a CallPairing<'a>, allowed: Leftovers) -> Option<Self> {
        let unpaired = pairing.expected.iter().zip(&pairing.partners).filter(|it| it.1.is_none());
        let mut missing: Vec<&ExpectedCall> = unpaired.map(|it| *it.0).collect();
        let mut extra: Vec<&Actual<'_>> =
            pairing.actual.iter().filter(|it| !it.is_paired).collect();
        let mut faults = Vec::new();
        while faults.len() < MOST_SHOWN && allowed.missing == Leftover::Fail && !missing.is_empty()
        {
            let expected = missing.remove(0);
            let at = nearest(extra.iter().map(|it| distance(pairing, expected, it)));
            faults
                .push(Mismatch { expected: Some(expected), actual: at.map(|at| extra.remove(at)) });
        }
        while faults.len() < MOST_SHOWN && allowed.extra == Leftover::Fail && !extra.is_empty() {
            let actual = extra.remove(0);
            let at = nearest(missing.iter().map(|it| distance(pairing, it, actual)));
            faults
                .push(Mismatch { expected: at.map(|at| missing.remove(at)), actual: Some(actual) });
        }
        let at_fault = |calls: usize, rule| if rule == Leftover::Fail { calls } else { 0 };
        let more = at_fault(missing.len(), allowed.missing) + at_fault(extra.len(), allowed.extra);
        (!faults.is_empty()).then_some(Self { pairing, faults, more })
    }

    /// Words the diff on one line, as the reason of an assertion must be.
    pub fn in_words(&self) -> Note {
        let clause = |fault: &Mismatch<'_>| match (fault.expected, fault.actual) {
            (Some(expected), None) => format!("{} is missing", shown(expected)),
            (None, Some(actual)) => format!("{} was not expected", shown(actual.call)),
            _ => self.reason(fault),
        };
        Note::Text(self.faults.iter().map(clause).chain(self.rest()).collect::<Vec<_>>().join("; "))
    }

    /// For each fault, a line that says what it is, then the expected call and the actual one.
    pub fn in_lines(&self) -> Note {
        let lines = |fault: &Mismatch<'_>| {
            let expected = fault.expected.map(|call| (Sign::Expected, shown(call)));
            let actual = fault.actual.map(|it| (Sign::Called, shown(it.call)));
            [(Sign::Reason, self.reason(fault))].into_iter().chain(expected).chain(actual)
        };
        let rest = self.rest().map(|more| (Sign::Reason, more));
        Note::Calls(self.faults.iter().flat_map(lines).chain(rest).collect())
    }

    fn rest(&self) -> Option<String> {
        (self.more > 0).then(|| format!("… and {} more", thousands(self.more)))
    }

    fn reason(&self, &Mismatch { expected, actual }: &Mismatch<'_>) -> String {
        let name = expected.map(|it| &*it.name).or(actual.map(|it| it.call.name()));
        let name = name.unwrap_or_default();
        let has_pair = self.pairing.actual.iter().any(|it| it.is_paired && it.call.name == name);
        let fault = match (expected, actual.map(|it| (it, &it.arguments))) {
            (Some(expected), Some((actual, _))) if self.pairing.fits(expected, actual) => {
                "was called out of order".into()
            }
            (_, Some((_, Err(why)))) => format!("has arguments that are {why}"),
            (Some(ExpectedCall { arguments: Some(pattern), .. }), Some((_, Ok(value)))) => {
                let compared = pattern.compare(value, self.pairing.rules.leniency());
                compared.err().map(|mismatch| mismatch.to_string()).unwrap_or_default()
            }
            (_, None) if has_pair => "was called too few times".into(),
            (_, None) if self.pairing.actual.is_empty() => {
                "was not called, nor any other tool".into()
            }
            (_, None) => "was not called".into(),
            _ if has_pair => "was called too many times".into(),
            _ => "was called, and not expected".into(),
        };
        format!("`{}` {}", excerpt(name), fault.replace(char::is_control, " "))
    }
}

pub(super) fn shown(call: &impl ToString) -> String {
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
