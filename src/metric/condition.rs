//! Any metric as the condition of an assertion.

use std::any::Any;

use std::sync::Arc;

use super::empty::{self, IS_EMPTY};
use super::{
    Admission, AssertedMetric, MAY_COME_LATER, Note, Scheduling, Unscorable, lasting_signature,
};
use crate::case::{
    Case, CaseField, Condition, Digest, Expected, Finding, KeyOrder, Part, Reply, Resources,
};
use crate::stats::Fixed;

/// An item of `assert`, with its placeholders filled. Cases that have the same item share one.
pub(crate) struct Requirement {
    rule: Rule,
    is_inverted: bool,
    identity: u64,
    name: String,
    text: Arc<str>,
}

pub(crate) enum Rule {
    Score(Bounded),
    AnyOf(Vec<Arc<Requirement>>),
}

/// A metric whose score must lie within bounds.
pub(crate) struct Bounded {
    pub metric: Arc<AssertedMetric>,
    /// What the metric compares the output with, in place of the case's `expected`.
    pub expected: Option<Expected>,
    pub min: Option<Fixed>,
    pub max: Option<Fixed>,
}

/// How the assertion around a part affects that part.
#[derive(Clone, Copy, Default)]
struct Surroundings {
    /// The assertion wants this part not to hold.
    is_negated: bool,
    /// The reply is wrongly empty, so no check of its text may count for the assertion.
    lacks_output: bool,
}

/// The case and the reply that are examined, and the folder for caches.
type Subject<'a> = (&'a Case, &'a Reply, &'a Resources);

impl Requirement {
    /// `kind` is the item's name as typed, and `text` the item as reports show it.
    pub fn new(rule: Rule, is_inverted: bool, kind: &str, text: String) -> Self {
        let mut digest = Digest::default();
        rule.feed(digest.add(if is_inverted { "not" } else { "" }));
        let identity = digest.finish();
        let name = format!("{kind}-{:06x}", identity >> 24);
        Self { rule, is_inverted, identity, name, text: text.into() }
    }

    fn claim(&self) -> Claim<'_> {
        (&self.rule, self.is_inverted)
    }

    fn examine_under(&self, around: Surroundings, subject: Subject<'_>) -> Result<Finding, String> {
        let is_negated = around.is_negated != self.is_inverted;
        let found = match &self.rule {
            Rule::Score(bounded) if around.lacks_output && bounded.checks_text() => Finding {
                holds: is_negated,
                reason: Some(IS_EMPTY.into()),
                wrong_calls: Vec::new(),
            },
            Rule::Score(bounded) => bounded.examine(is_negated, subject)?,
            Rule::AnyOf(choices) => {
                any_of(choices, Surroundings { is_negated, ..around }, subject)?
            }
        };
        Ok(Finding { holds: found.holds != self.is_inverted, ..found })
    }

    /// Whether it applies to the case, or what the case lacks.
    pub fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        match &self.rule {
            Rule::Score(bounded) => bounded.on(case, |case| bounded.metric.metric.admit(case)),
            Rule::AnyOf(choices) => choices
                .iter()
                .try_fold(Admission::Scored, |so_far, choice| Ok(so_far.max(choice.admit(case)?))),
        }
    }
}

/// A sentence of an assertion that a judge decides.
#[cfg(feature = "cli")]
pub(crate) struct JudgedPart<'a> {
    pub sentence: &'a str,
    pub expected: Option<&'a Expected>,
    /// It is `None` if the assertion's holding does not tell what the judge said.
    pub holds_on_yes: Option<bool>,
}

#[cfg(feature = "cli")]
impl<'a> JudgedPart<'a> {
    pub fn all_of(condition: &'a dyn Condition) -> Vec<Self> {
        let Some(Requirement { rule, is_inverted, .. }) = (condition as &dyn Any).downcast_ref()
        else {
            return Vec::new();
        };
        let part = |Bounded { metric, expected, max, .. }: &'a Bounded| {
            let properties = metric.metric.properties();
            let tells = matches!(rule, Rule::Score(_)) && properties.is_binary && max.is_none();
            let (sentence, expected) = (properties.rubric?, expected.as_ref());
            Some(Self { sentence, expected, holds_on_yes: tells.then_some(!is_inverted) })
        };
        rule.leaves().into_iter().filter_map(part).collect()
    }
}

impl Condition for Requirement {
    fn identity(&self) -> u64 {
        self.identity
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn text(&self) -> &Arc<str> {
        &self.text
    }

    fn reads(&self, case: &Case, field: CaseField) -> bool {
        match &self.rule {
            Rule::Score(Bounded { expected: Some(_), .. }) if field == CaseField::Expected => false,
            Rule::Score(bounded) => bounded.on(case, |it| bounded.metric.metric.reads(it, field)),
            Rule::AnyOf(choices) => choices.iter().any(|choice| choice.reads(case, field)),
        }
    }

    fn examine(
        &self,
        case: &Case,
        reply: &Reply,
        resources: &Resources,
    ) -> Result<Finding, String> {
        let lacks_output = empty::is_wrongly_empty(case, reply);
        self.examine_under(
            Surroundings { is_negated: false, lacks_output },
            (case, reply, resources),
        )
    }

    fn asks_for_no_output(&self, case: &Case, reply: &Reply) -> bool {
        // Made-up outputs are never sent to a service or to the user's code.
        let is_free = |it: &&Bounded| {
            it.metric.metric.scheduling() == Scheduling::Pure && !it.metric.metric.is_users()
        };
        let holds = |reply: &Reply| {
            self.examine_under(Surroundings::default(), (case, reply, &Resources::default()))
                .is_ok_and(|it| it.holds)
        };
        self.rule.leaves().iter().all(is_free) && empty::asks_for(reply, holds)
    }

    fn judge_calls(&self, case: &Case) -> usize {
        self.rule.leaves().iter().map(|it| it.metric.metric.judge_calls(case)).sum()
    }

    fn ignores_tool(&self, tool: &str) -> bool {
        self.rule.leaves().iter().any(|it| it.metric.metric.ignores_tool(tool))
    }

    fn named_tools(&self) -> Vec<&str> {
        self.rule.leaves().into_iter().flat_map(|it| it.metric.metric.named_tools()).collect()
    }

    fn implies(&self, other: &dyn Condition) -> bool {
        let other = (other as &dyn Any).downcast_ref::<Self>();
        other.is_some_and(|other| implies(self.claim(), other.claim(), false))
    }
}

impl Rule {
    fn leaves(&self) -> Vec<&Bounded> {
        match self {
            Self::Score(bounded) => vec![bounded],
            Self::AnyOf(choices) => choices.iter().flat_map(|it| it.rule.leaves()).collect(),
        }
    }

    /// Baselines store this digest, so it must never change.
    fn feed(&self, digest: &mut Digest) {
        match self {
            Self::Score(Bounded { metric, expected, min, max }) => {
                digest.add(&lasting_signature(&metric.metric.signature()));
                for bound in [min, max] {
                    digest.add(&bound.map(|bound| bound.0.to_string()).unwrap_or_default());
                }
                expected.iter().for_each(|expected| expected.feed(digest, KeyOrder::Sorted));
            }
            Self::AnyOf(choices) => {
                let mut identities: Vec<u64> = choices.iter().map(|it| it.identity).collect();
                identities.sort_unstable();
                digest.add(&format!("any_of {identities:?}"));
            }
        }
    }
}

/// A rule, and whether it is inverted.
type Claim<'a> = (&'a Rule, bool);

/// Whether `second` provably holds where `first` does. Comparing identities is not enough, since two
/// rules may share one. `is_negated` is as in [`Surroundings`].
fn implies(first: Claim<'_>, second: Claim<'_>, is_negated: bool) -> bool {
    match (first, second) {
        ((Rule::AnyOf(choices), false), _) => {
            choices.iter().all(|choice| implies(choice.claim(), second, is_negated))
        }
        (_, (Rule::AnyOf(choices), false)) => {
            choices.iter().any(|choice| implies(first, choice.claim(), is_negated))
        }
        ((first, true), (second, true)) => implies((second, false), (first, false), !is_negated),
        ((Rule::Score(first), false), (Rule::Score(second), false)) => {
            first.implies(second, is_negated)
        }
        _ => false,
    }
}

/// Every choice is examined, so that their order does not decide whether an error shows.
fn any_of(
    choices: &[Arc<Requirement>],
    around: Surroundings,
    subject: Subject<'_>,
) -> Result<Finding, String> {
    let (mut held, mut is_empty, mut reasons) = (None, false, Vec::new());
    let mut of_nearest = Vec::new();
    for choice in choices {
        match choice.examine_under(around, subject)? {
            Finding { holds: true, reason, .. }
                if around.lacks_output && reason.as_deref() == Some(IS_EMPTY) =>
            {
                is_empty = true;
            }
            Finding { holds: true, wrong_calls, .. } => held = held.or(Some((choice, wrong_calls))),
            Finding { reason, wrong_calls, .. } => {
                if of_nearest.is_empty() || (1..of_nearest.len()).contains(&wrong_calls.len()) {
                    of_nearest = wrong_calls;
                }
                reasons.push(reason.unwrap_or_else(|| format!("`{}` fails", choice.text)));
            }
        }
    }
    reasons.dedup();
    let holds = held.is_some() || is_empty;
    let (reason, wrong_calls) = match held {
        Some((choice, wrong_calls)) => (format!("`{}` holds", choice.text), wrong_calls),
        None if is_empty => (IS_EMPTY.into(), Vec::new()),
        None => (format!("none holds: {}", reasons.join("; ")), of_nearest),
    };
    Ok(Finding { holds, reason: Some(reason), wrong_calls })
}

impl Bounded {
    /// Does `work` on the case as the metric is to see it.
    pub fn on<T>(&self, case: &Case, work: impl FnOnce(&Case) -> T) -> T {
        match &self.expected {
            None => work(case),
            Some(expected) => work(&Case { expected: Some(expected.clone()), ..case.clone() }),
        }
    }

    /// Whether the metric's finding counts against the reply. `max: 0` negates too.
    fn is_forbidden(&self, is_negated: bool) -> bool {
        is_negated != (self.max == Some(Fixed::ZERO))
    }

    fn implies(&self, other: &Self, is_negated: bool) -> bool {
        let [ours, theirs] = [self, other].map(|it| it.metric.metric.as_ref());
        let is_forbidden = self.is_forbidden(is_negated);
        if self.expected != other.expected || is_forbidden != other.is_forbidden(is_negated) {
            return false;
        } else if ours.signature() == theirs.signature() {
            let is_within = |max| self.max.is_some_and(|own| own <= max);
            return self.min >= other.min && other.max.is_none_or(is_within);
        }
        let must_pass = self.max.is_none() && other.max.is_none();
        let demands = ours.demand(is_forbidden).zip(theirs.demand(is_forbidden));
        demands.filter(|_| must_pass).is_some_and(|(own, other)| {
            match (ours.properties().is_negated, theirs.properties().is_negated) {
                (false, false) => own.implies(&other),
                (true, true) => other.implies(&own),
                _ => false,
            }
        })
    }

    /// The user's own function or program may look at more than the text, so it gets an empty output
    /// too.
    fn checks_text(&self) -> bool {
        let metric = &self.metric.metric;
        let is_program = matches!(metric.scheduling(), Scheduling::Calls { .. })
            && metric.properties().judge_url.is_none();
        metric.role().part() == Part::Output && !metric.is_users() && !is_program
    }

    fn examine(&self, is_negated: bool, subject: Subject<'_>) -> Result<Finding, String> {
        let (case, reply, resources) = subject;
        let metric = self.metric.started(resources).map_err(|problems| problems.to_string())?;
        let scored = self.on(case, |case| match self.is_forbidden(is_negated) {
            true => metric.score_as_forbidden(case, reply),
            false => metric.score(case, reply),
        })?;
        let score = metric.pooling().case_score(&scored.tally);
        let under = self.min.filter(|&min| score < min).map(|min| ("under its min", min));
        let missed = under.or(self.max.filter(|&max| score > max).map(|max| ("over its max", max)));
        let is_negative = self.is_forbidden(is_negated) != metric.properties().is_negated;
        if reply.is_cut_short && is_negative && missed.is_some() == is_negated {
            return Err(MAY_COME_LATER.into());
        }
        let wrong_calls = scored.note.iter().flat_map(Note::wrong_calls).collect();
        let note = match missed {
            _ if metric.is_binary() => scored.note,
            None => scored.because(format!("it scores {score}")).note,
            Some((side, bound)) => {
                scored.because(format!("it scores {score}, {side} of {bound}")).note
            }
        };
        Ok(Finding {
            holds: missed.is_none(),
            reason: note.map(|note| note.to_string()),
            wrong_calls,
        })
    }
}
