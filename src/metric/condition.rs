//! Any metric as the condition of an assertion.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use super::{Admission, AssertedMetric, Unscorable};
use crate::case::{Case, CaseField, Condition, Digest, Expected, Finding, KeyOrder, Reply};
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

impl Requirement {
    /// `kind` is the item's name as typed, and `text` the item as reports show it.
    pub fn new(rule: Rule, is_inverted: bool, kind: &str, text: String) -> Self {
        let mut digest = Digest::default();
        rule.feed(digest.add(if is_inverted { "not" } else { "" }));
        let identity = digest.finish();
        let mut name = String::with_capacity(kind.len() + 7);
        _ = write!(name, "{kind}-{:06x}", identity >> 24);
        Self { rule, is_inverted, identity, name, text: text.into() }
    }

    /// `is_negated` says whether the assertion that it is a part of wants it not to hold.
    fn examine_under(
        &self,
        is_negated: bool,
        case: &Case,
        reply: &Reply,
        scratch: &Path,
    ) -> Result<Finding, String> {
        let is_negated = is_negated != self.is_inverted;
        let Finding { holds, reason } = match &self.rule {
            Rule::Score(bounded) => bounded.examine(is_negated, case, reply, scratch)?,
            Rule::AnyOf(choices) => any_of(choices, is_negated, case, reply, scratch)?,
        };
        Ok(Finding { holds: holds != self.is_inverted, reason })
    }

    /// Whether it applies to the case, or what the case lacks.
    pub fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        match &self.rule {
            Rule::Score(bounded) => bounded.on(case, |case| bounded.metric.metric.admit(case)),
            Rule::AnyOf(choices) => choices.iter().try_fold(Admission::Scored, |so_far, choice| {
                Ok(if choice.admit(case)? == Admission::Scored {
                    so_far
                } else {
                    Admission::LeftOut
                })
            }),
        }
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

    fn examine(&self, case: &Case, reply: &Reply, scratch: &Path) -> Result<Finding, String> {
        self.examine_under(false, case, reply, scratch)
    }
}

impl Rule {
    /// Baselines hold what comes of this, so it must never change.
    fn feed(&self, digest: &mut Digest) {
        match self {
            Self::Score(Bounded { metric, expected, min, max }) => {
                digest.add(&metric.metric.signature());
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

/// Every choice is examined, so that their order does not decide whether an error shows.
fn any_of(
    choices: &[Arc<Requirement>],
    is_negated: bool,
    case: &Case,
    reply: &Reply,
    scratch: &Path,
) -> Result<Finding, String> {
    let (mut held, mut reasons) = (None, Vec::new());
    for choice in choices {
        match choice.examine_under(is_negated, case, reply, scratch)? {
            Finding { holds: true, .. } => held = held.or(Some(choice)),
            Finding { reason, .. } => {
                reasons.push(reason.unwrap_or_else(|| format!("`{}` fails", choice.text)));
            }
        }
    }
    reasons.dedup();
    let reason = match held {
        Some(choice) => format!("`{}` holds", choice.text),
        None => format!("none holds: {}", reasons.join("; ")),
    };
    Ok(Finding { holds: held.is_some(), reason: Some(reason) })
}

impl Bounded {
    /// Does `work` on the case as the metric is to see it.
    pub fn on<T>(&self, case: &Case, work: impl FnOnce(&Case) -> T) -> T {
        match &self.expected {
            None => work(case),
            Some(expected) => work(&Case { expected: Some(expected.clone()), ..case.clone() }),
        }
    }

    fn examine(
        &self,
        is_negated: bool,
        case: &Case,
        reply: &Reply,
        scratch: &Path,
    ) -> Result<Finding, String> {
        let metric = self.metric.started(scratch).map_err(|problems| problems.to_string())?;
        // `max: 0` negates too.
        let scored = self.on(case, |case| match is_negated != (self.max == Some(Fixed::ZERO)) {
            true => metric.score_as_forbidden(case, reply),
            false => metric.score(case, reply),
        })?;
        let score = metric.pooling().case_score(&scored.tally);
        let under = self.min.filter(|&min| score < min).map(|min| ("under its min", min));
        let missed = under.or(self.max.filter(|&max| score > max).map(|max| ("over its max", max)));
        let reason = match missed {
            _ if metric.is_binary() => scored.note,
            None => scored.because(format!("it scores {score}")).note,
            Some((side, bound)) => {
                scored.because(format!("it scores {score}, {side} of {bound}")).note
            }
        };
        Ok(Finding { holds: missed.is_none(), reason })
    }
}
