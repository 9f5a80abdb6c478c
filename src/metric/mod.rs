//! Metrics that need nothing but a case and its reply. Each family of metrics has a file.

mod answer;
mod assertions;
mod bleu;
mod check;
mod classification;
mod condition;
mod contains;
mod demand;
mod empty;
mod excerpt;
mod funnel;
mod gauge;
mod in_context;
mod kind;
mod negation;
mod note;
mod overlap;
mod own;
mod pass;
mod phrases;
mod pool;
mod pooling;
mod preference;
mod ranking;
mod reading;
mod rouge;
mod signature;
mod structured;
#[cfg(test)]
pub(crate) mod testing;
mod tools;

pub(crate) use assertions::ASSERTIONS;
#[cfg(feature = "cli")]
pub(crate) use condition::JudgedPart;
pub(crate) use condition::{Bounded, Requirement, Rule};
pub(crate) use demand::Demand;
pub(crate) use funnel::{Funnel, FunnelTable};
pub(crate) use gauge::{CallCost, GAUGES, Gauge, GaugeKind, Prices};
pub(crate) use kind::{
    AssertedMetric, Built, Cutoff, Declaration, Kind, Shared, Site, kinds, split_cutoff,
    with_cutoff,
};
pub(crate) use note::{DiffLine, Note, Sign};
pub use own::{IntoScore, Score as OwnScore};
pub(crate) use own::{OwnMetric, OwnMetrics};
pub(crate) use pool::{Linear, Pool};
pub(crate) use pooling::{Labels, Pooling};
pub(crate) use preference::{Choice, PREFERENCE, Winner};
pub(crate) use reading::{Reading, ReadingOptions, name_cases};
pub(crate) use rouge::Measure;
pub(crate) use signature::Signature;

use crate::case::{Case, CaseField, Expected, Part, Reply, Resources, Tally};
use crate::error::{Problem, Problems};

/// The registry, with one line for each family.
pub(crate) const FAMILIES: &[&[Kind]] = &[
    answer::KINDS,
    negation::KINDS,
    in_context::KINDS,
    ranking::KINDS,
    bleu::KINDS,
    rouge::KINDS,
    structured::KINDS,
    classification::KINDS,
    contains::KINDS,
    phrases::KINDS,
    check::KINDS,
    tools::KINDS,
    assertions::KINDS,
    pass::KINDS,
];

/// A metric whose options have been read and checked.
pub(crate) trait Metric: Send + Sync {
    /// Everything that decides a score, like `token_f1 v1 normalise=none`. Baselines store it, and
    /// scores are compared only under an equal [`lasting_signature`]. So an option that is added later must
    /// appear here only when it is not at its default.
    fn signature(&self) -> String;

    /// The metric that this one wraps. The defaults below pass on to it what is not about one case.
    fn wrapped(&self) -> Option<&dyn Metric> {
        None
    }

    fn properties(&self) -> Properties<'_> {
        self.wrapped().map_or(Properties::ANSWER, Metric::properties)
    }

    /// Whether this metric may have made the scores that a baseline keeps under `stored`.
    #[cfg(feature = "cli")]
    fn may_have_signature(&self, stored: &str) -> bool {
        lasting_signature(&self.signature()) == lasting_signature(stored)
    }

    /// Says at load time whether the metric scores this case, or what the case lacks.
    fn admit(&self, _case: &Case) -> Result<Admission, Unscorable> {
        Ok(Admission::Scored)
    }

    /// Whether the score may depend on this `field` of the case.
    fn reads(&self, case: &Case, field: CaseField) -> bool {
        let Properties { role, is_users, .. } = self.properties();
        match field {
            CaseField::Metadata => is_users,
            CaseField::Expected if matches!(role, Role::Answer | Role::Pair | Role::Preference) => {
                true
            }
            _ => self.admit(&case.without(field)) != self.admit(case),
        }
    }

    /// Scores one reply to an admitted case. An `Err` makes the case an error.
    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String>;

    /// As `score`, for an assertion that holds where the score is low. It may match more loosely.
    fn score_as_forbidden(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.score(case, reply)
    }

    /// What the check looks for, `negate` aside, if that can be compared with another check.
    /// `is_forbidden` says whether [`Self::score_as_forbidden`] is meant.
    fn demand(&self, _is_forbidden: bool) -> Option<Demand> {
        None
    }

    /// Whether calls to this tool count for nothing, as its `ignore` says.
    fn ignores_tool(&self, tool: &str) -> bool {
        self.wrapped().is_some_and(|it| it.ignores_tool(tool))
    }

    fn named_tools(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Does any costly set-up and reads API keys. It is called once in a run, before the target,
    /// and never when listing or checking. An `Err` stops the suite.
    fn start(&self, resources: &Resources) -> Result<(), Problems> {
        self.wrapped().map_or(Ok(()), |it| it.start(resources))
    }

    /// This is called under [`Scheduling::Batches`]. A reply's result must not depend on the rest of
    /// the batch.
    fn score_batch(&self, replies: &[(&Case, &Reply)]) -> Vec<Result<Score, String>> {
        replies.iter().map(|(case, reply)| self.score(case, reply)).collect()
    }

    fn admits(&self, case: &Case) -> bool {
        self.admit(case) == Ok(Admission::Scored)
    }

    /// The tally of a case that errored.
    fn worst(&self, _case: &Case) -> Tally {
        Tally::score(0)
    }

    /// Combines the tallies of a case's repeats into one.
    fn reduce(&self, repeats: &[Tally]) -> Tally {
        Tally::mean(repeats)
    }

    /// The most calls to a judge that it takes to score one reply to this case.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    fn judge_calls(&self, case: &Case) -> usize {
        self.wrapped().map_or(0, |it| it.judge_calls(case))
    }

    /// The arguments of its checker programs that may name files, relative to the suite's folder.
    fn checker_files(&self) -> Vec<String> {
        self.wrapped().map(Metric::checker_files).unwrap_or_default()
    }

    /// Says at load time why it cannot score these admitted cases together.
    fn refusal(&self, _cases: &[&Case]) -> Option<Problem> {
        None
    }

    /// Warns at load time that the metric will mislead on these admitted cases. Equal warnings from
    /// several metrics are shown once.
    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        self.wrapped().map(|it| it.warnings(cases)).unwrap_or_default()
    }
}

/// What is true of a metric whatever case it scores.
#[derive(Clone, Copy)]
pub(crate) struct Properties<'a> {
    pub role: Role<'a>,
    pub scheduling: Scheduling,
    pub pooling: Pooling,
    /// How many replies [`Metric::reduce`] needs.
    pub fewest_replies: usize,
    /// Every score is 0 or 1, as `pass@k` needs.
    pub is_binary: bool,
    /// It has `negate: true`.
    pub is_negated: bool,
    /// The `base_url`, as typed, of the judge that it asks. It is empty for the provider's own.
    pub judge_url: Option<&'a str>,
    /// The suite's own words that the judge goes by.
    pub rubric: Option<&'a str>,
    /// It runs a Rust function that the user registered.
    pub is_users: bool,
    /// The warning to show after a run in which no reply had contexts.
    pub warning_without_contexts: Option<&'a Problem>,
}

impl Properties<'_> {
    /// A score from 0 to 1, computed from the output and an expected answer.
    pub const ANSWER: Self = Self {
        role: Role::Answer,
        scheduling: Scheduling::Pure,
        pooling: Pooling::Mean,
        fewest_replies: 1,
        is_binary: false,
        is_negated: false,
        judge_url: None,
        rubric: None,
        is_users: false,
        warning_without_contexts: None,
    };
    /// A pass or a failure, computed from the output.
    pub const CHECK: Self =
        Self { role: Role::Reads(Part::Output), is_binary: true, ..Self::ANSWER };
}

/// Shorthand for the properties that most stages ask about.
impl dyn Metric + '_ {
    pub fn role(&self) -> Role<'_> {
        self.properties().role
    }

    pub fn scheduling(&self) -> Scheduling {
        self.properties().scheduling
    }

    pub fn pooling(&self) -> Pooling {
        self.properties().pooling
    }

    pub fn is_binary(&self) -> bool {
        self.properties().is_binary
    }

    pub fn is_users(&self) -> bool {
        self.properties().is_users
    }
}

/// Renames each corrected default in `signature` to the rule that it replaced. Scores are compared and
/// assertions are identified by this form, so a correction invalidates no baseline.
pub(crate) fn lasting_signature(signature: &str) -> String {
    signature
        .replace(" normalise=standard", " normalise=squad")
        .replace(" match=stem", " match=substring")
}

/// How a metric's scoring is spread over threads, which depends on what it costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scheduling {
    /// `score` only computes. Replies are scored as they come, on every core.
    Pure,
    /// `score` waits for a service or a program, and at most this many run at once.
    Calls { at_once: usize },
    /// `score_batch` is given many replies, and spreads them over the cores itself.
    Batches,
}

/// What a metric looks at, which decides how the metric itself can be tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role<'a> {
    /// The output against an expected answer, so minimal pairs and calibration can test it.
    Answer,
    /// The output's quality, without an expected answer. Calibration can test it.
    Quality,
    /// The output against the reply's contexts. Calibration can test it on rows that have some.
    Grounding,
    /// Each half of a negation pair. The pair's tally is the lower one, kept with the first half.
    Pair,
    /// The output against another one, which the case holds. `run/prefer.rs` pairs them.
    Preference,
    /// One part of the reply, in any other way.
    Reads(Part<'a>),
}

impl<'a> Role<'a> {
    pub fn part(self) -> Part<'a> {
        match self {
            Self::Answer | Self::Quality | Self::Grounding | Self::Pair | Self::Preference => {
                Part::Output
            }
            Self::Reads(part) => part,
        }
    }

    /// Whether labelled rows can test a metric in this role.
    pub fn takes_labels(self) -> bool {
        matches!(self, Self::Answer | Self::Quality | Self::Grounding | Self::Preference)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Admission {
    Scored,
    /// The metric does not apply, as `answer_in_context` does not to yes/no cases.
    LeftOut,
}

/// Why a case cannot be scored. The loader adds the case, the metric and the place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Unscorable {
    /// Completes a sentence that starts with the case's name: "has no `expected`".
    pub fault: String,
    pub help: String,
    /// The field that the case lacks, if that is the fault.
    missing: Option<String>,
}

impl Unscorable {
    pub fn new(fault: impl Into<String>, help: impl Into<String>) -> Self {
        Self { fault: fault.into(), help: help.into(), missing: None }
    }

    pub fn lacks(field: &str) -> Self {
        let help =
            format!("add `{field}`, or limit the metric to other cases with its `tags` option");
        Self { fault: format!("has no `{field}`"), help, missing: Some(field.into()) }
    }

    pub fn lacks_an_expectation(&self) -> bool {
        matches!(self.missing.as_deref(), Some("expected" | "expected_calls" | "relevant"))
    }

    pub fn lacks_expected(&self) -> bool {
        self.missing.as_deref() == Some("expected")
    }
}

impl From<Unscorable> for String {
    fn from(unscorable: Unscorable) -> Self {
        format!("the case {}", unscorable.fault)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Score {
    pub tally: Tally,
    pub note: Option<Note>,
    /// The tally split by entity type or slot, for [`Pooling::MicroF1`].
    pub by_type: Vec<(String, Tally)>,
}

impl Score {
    pub fn new(score: impl Into<f64>) -> Self {
        Tally::score(score).into()
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(Note::Text(note.into())), ..self }
    }

    /// Makes `reason` the note, followed by any earlier note in brackets.
    pub fn because(self, reason: String) -> Self {
        let earlier = self.note.as_ref().map(|earlier| format!(" ({earlier})"));
        self.note(reason + &earlier.unwrap_or_default())
    }
}

impl From<Tally> for Score {
    fn from(tally: Tally) -> Self {
        Self { tally, note: None, by_type: Vec::new() }
    }
}

/// The expected answers, if the case has some and they are text.
pub(crate) fn text_answers(expected: Option<&Expected>) -> Result<&Expected, Unscorable> {
    match expected {
        None => Err(Unscorable::lacks("expected")),
        Some(expected) if expected.is_structured => Err(Unscorable::new(
            "has a map or a nested list as `expected`, not text",
            "put an answer that holds `: ` or brackets in quotes",
        )),
        Some(expected) => Ok(expected),
    }
}

/// Why a negated check may not pass on a reply that is cut short.
pub(crate) const MAY_COME_LATER: &str = "the model stopped at the token limit, so the forbidden text may be in the rest; raise the limit, or ask for shorter answers";

/// The output of a reply. A missing output is an error, never an empty answer.
pub(crate) fn output(reply: &Reply) -> Result<&str, String> {
    reply.output.as_deref().ok_or_else(|| "the reply has no output".into())
}
