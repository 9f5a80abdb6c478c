//! `tool_calls` and `tool_f1`: a reply's tool calls against the expected ones.

mod diff;
mod forbidden;
mod matching;
mod options;
mod pairing;
#[cfg(test)]
mod tests;

use self::diff::Diff;
use self::options::{Arguments, Leftover, Leftovers, Rules};
use self::pairing::CallPairing;
use super::demand::{Demand, Terms};
use super::{
    Admission, Built, Declaration, Kind, Metric, Pooling, Properties, Role, Score, Unscorable,
    kinds, name_cases,
};
use crate::case::{Case, ExpectedCall, Part, Reply, Tally};
use crate::error::{Place, Problem};
use crate::setting::Section;

const TOOL_CALLS: &str = "tool_calls";
const TOOL_F1: &str = "tool_f1";

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether the reply's tool calls match the expected ones, one for one.
    metric TOOL_CALLS => [Rules::KEYS, Leftovers::KEYS], |it| build(it, Measure::All(it.options()?));
    /// Micro F1 over the reply's tool calls and the expected ones.
    metric TOOL_F1 => [Rules::KEYS], |it| build(it, Measure::F1);
};

#[derive(Clone, Copy)]
enum Measure {
    All(Leftovers),
    F1,
}

struct Tools {
    measure: Measure,
    rules: Rules,
    /// An assertion gives its reason on one line, and a metric as a diff.
    is_assertion: bool,
    place: Place,
}

fn build(declaration: &Declaration<'_>, measure: Measure) -> Built {
    let place = declaration.node.place.clone();
    if let Measure::All(Leftovers { extra: Leftover::Allow, missing: Leftover::Allow }) = measure {
        let message = "with `extra` and `missing` both allowed, every reply would pass";
        let help = "allow one of them, or use `tool_f1` for partial credit";
        return Err(Problem::at(&place, message).help(help).into());
    }
    let (rules, is_assertion) = (declaration.options()?, declaration.is_assertion());
    Ok(Box::new(Tools { measure, rules, is_assertion, place }))
}

impl Tools {
    fn expected<'a>(&'a self, case: &'a Case) -> Result<&'a [ExpectedCall], Unscorable> {
        let calls = self.rules.value.as_ref().or(case.expected_calls());
        calls.map(|calls| &*calls.0).ok_or_else(|| Unscorable {
            help: "add `expected_calls`, with `[]` if no call is right, or limit the metric to other cases with its `tags` option".into(),
            ..Unscorable::lacks("expected_calls")
        })
    }
}

fn tally(counts: [usize; 3]) -> Tally {
    Tally::counts(counts.map(|count| count as f64))
}

impl Metric for Tools {
    fn signature(&self) -> String {
        match (self.measure, self.rules.signature()) {
            (Measure::All(Leftovers { extra, missing }), rules) => {
                format!("{TOOL_CALLS} v1 extra={extra} missing={missing} {rules}")
            }
            (Measure::F1, rules) => format!("{TOOL_F1} v1 {rules}"),
        }
    }

    fn properties(&self) -> Properties<'_> {
        let is_binary = matches!(self.measure, Measure::All(_));
        let pooling = if is_binary { Pooling::Mean } else { Pooling::MicroF1 };
        Properties { role: Role::Reads(Part::ToolCalls), pooling, is_binary, ..Properties::ANSWER }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.expected(case).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let pairing = CallPairing::new(&self.rules, self.expected(case)?, &reply.tool_calls);
        let allowed = if let Measure::All(it) = self.measure { it } else { Leftovers::NONE };
        let diff = Diff::of(&pairing, allowed);
        let note =
            diff.map(|diff| if self.is_assertion { diff.in_words() } else { diff.in_lines() });
        Ok(match self.measure {
            Measure::All(_) if self.is_assertion && note.is_none() => {
                let calls = reply.tool_calls.iter().take(3).map(|call| format!("`{}`", call.name));
                Score::new(1).note(match calls.collect::<Vec<_>>().join(", ") {
                    calls if calls.is_empty() => "no tool was called".into(),
                    calls => format!("the calls match, starting with {calls}"),
                })
            }
            Measure::All(_) => Score { note: note.clone(), ..Score::new(note.is_none()) },
            Measure::F1 => {
                let by_tool = pairing.counts_by_tool().into_iter();
                let by_type = by_tool.map(|(tool, counts)| (tool.into(), tally(counts))).collect();
                Score { note, by_type, ..tally(pairing.counts()).into() }
            }
        })
    }

    fn score_as_forbidden(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let forbidden = self.expected(case)?;
        // Negated, a list of no calls asks for some call.
        if forbidden.is_empty() {
            return self.score(case, reply);
        }
        let made = forbidden::made(&self.rules, forbidden, &reply.tool_calls);
        let score = match self.measure {
            Measure::All(_) => Score::new(!made.is_empty()),
            Measure::F1 => tally(if made.is_empty() { [0, 0, 1] } else { [1, 0, 0] }).into(),
        };
        Ok(match made.is_empty() {
            true => score.note("none of these was called"),
            false => Score { note: Some(diff::of_forbidden(&made, &reply.tool_calls)), ..score },
        })
    }

    fn ignores_tool(&self, tool: &str) -> bool {
        !self.rules.counts(tool)
    }

    fn named_tools(&self) -> Vec<&str> {
        self.rules.value.iter().flat_map(|calls| &calls.0).map(|call| &*call.name).collect()
    }

    /// Where no call is expected, one false positive makes an error score 0.
    fn worst(&self, case: &Case) -> Tally {
        let expected = self.expected(case).unwrap_or_default().iter();
        match (self.measure, expected.filter(|call| self.rules.counts(&call.name)).count()) {
            (Measure::All(_), _) => Tally::score(0),
            (Measure::F1, missed) => tally([0, usize::from(missed == 0), missed]),
        }
    }

    fn demand(&self, is_forbidden: bool) -> Option<Demand> {
        let calls =
            self.rules.value.as_ref().filter(|calls| is_forbidden && !calls.0.is_empty())?;
        let Rules { arguments, ignore_case, .. } = &self.rules;
        let ignores_arguments = *arguments == Arguments::Ignore;
        Some(Demand {
            setting: format!("{TOOL_CALLS} {ignores_arguments} {ignore_case}"),
            terms: Terms::AnyOf(calls.0.iter().map(ToString::to_string).collect()),
        })
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let Measure::All(Leftovers { extra: Leftover::Allow, .. }) = self.measure else {
            return Vec::new();
        };
        let expects_none = |case: &&Case| {
            self.expected(case).is_ok_and(|it| it.iter().all(|call| !self.rules.counts(&call.name)))
        };
        let idle: Vec<&Case> = cases.iter().copied().filter(expects_none).collect();
        let message = "under `extra: allow` any reply passes where no call is expected";
        let warning = Problem::at(&self.place, format!("{message}: {}", name_cases(&idle)));
        let help = "to allow only some tools, list them under `ignore` and remove `extra`";
        Vec::from_iter((!idle.is_empty()).then(|| warning.help(help)))
    }
}
