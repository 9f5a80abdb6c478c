//! Functional checks: an output passes or it does not.

mod citations;
#[cfg(feature = "json-schema")]
mod keywords;
mod max_words;
mod pattern;
mod refusal;
#[cfg(feature = "json-schema")]
mod schema;
#[cfg(test)]
mod tests;

use self::pattern::Pattern;
use super::{
    Admission, Built, Cutoff, Declaration, Kind, Metric, Reading, ReadingOptions, Role, Score,
    Unscorable,
};
use crate::case::{Case, Part, Reply};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Section, section};

pub(super) const KINDS: &[Kind] = &[
    Kind {
        name: "regex",
        about: "Whether a regular expression matches somewhere in the output.",
        cutoff: Cutoff::Never,
        options: &[pattern::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<Pattern>,
    },
    Kind {
        name: "max_words",
        about: "Whether the output has at most so many words.",
        cutoff: Cutoff::Never,
        options: &[max_words::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<max_words::MaxWords>,
    },
    Kind {
        name: "json_schema",
        about: "Whether the output is JSON that a JSON Schema accepts.",
        cutoff: Cutoff::Never,
        options: &[SchemaOptions::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        #[cfg(feature = "json-schema")]
        build: build::<schema::JsonSchema>,
        #[cfg(not(feature = "json-schema"))]
        build: |declaration| {
            let SchemaOptions { value } = declaration.options()?;
            Err(Problem::missing_feature("json-schema").with_place(&value.place).into())
        },
    },
    Kind {
        name: "citations",
        about: "Whether the output has a citation, and each names a context or a known page.",
        cutoff: Cutoff::Never,
        options: &[citations::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<citations::Citations>,
    },
    Kind {
        name: "refusal",
        about: "Whether the output declines exactly when nothing was retrieved or the case is unanswerable.",
        cutoff: Cutoff::Never,
        options: &[refusal::Options::KEYS, Options::KEYS, ReadingOptions::EXTRACT_KEYS],
        build: build::<refusal::Refusal>,
    },
];

section! {
    struct Options {
        /// Pass where the check would fail. A case that errors still scores 0.
        negate: bool = false,
    }
}

section! {
    struct SchemaOptions {
        /// The schema, or its JSON or YAML file.
        value: Node,
    }
}

/// What one check has that the others do not.
trait Check: Sized + Send + Sync + 'static {
    const NAME: &str;

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems>;

    /// Its part of the signature, with a space before each setting.
    fn settings(&self) -> String;

    fn admit(&self, _case: &Case) -> Result<(), Unscorable> {
        Ok(())
    }

    fn warnings(&self) -> Vec<Problem> {
        Vec::new()
    }

    fn warning_without_contexts(&self) -> Option<Problem> {
        None
    }

    fn examine(&self, case: &Case, reply: &Reply, output: &str) -> Result<Finding, String>;
}

/// Both results have a reason, since under `negate` it is the other that fails.
struct Finding {
    holds: bool,
    reason: String,
}

impl Finding {
    fn yes(reason: impl Into<String>) -> Self {
        Self { holds: true, reason: reason.into() }
    }

    fn no(reason: impl Into<String>) -> Self {
        Self { holds: false, reason: reason.into() }
    }
}

struct Checked<C> {
    check: C,
    negate: bool,
    reading: Reading,
}

fn build<C: Check>(declaration: &Declaration<'_>) -> Built {
    let mut problems = Problems::default();
    let check = problems.keep(C::new(declaration));
    // The suite's `extract` is for answers. Applied here, it would hide the rest of the output.
    let alone = Declaration { defaults: &ReadingOptions::default(), ..*declaration };
    let rest = problems.keep(Reading::with_options(&alone));
    let (check, (Options { negate }, reading)) = check.zip(rest).ok_or(problems)?;
    Ok(Box::new(Checked { check, negate, reading }))
}

impl<C: Check> Metric for Checked<C> {
    fn signature(&self) -> String {
        let negate = if self.negate { " negate=true" } else { "" };
        format!(
            "{} v1{}{}{negate}",
            C::NAME,
            self.check.settings(),
            self.reading.extract_signature()
        )
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.check.admit(case).map(|()| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let Finding { holds, reason } = self.check.examine(case, reply, &answer.text)?;
        let passes = holds != self.negate;
        let score = answer.explain(Score::new(passes));
        if passes {
            return Ok(score);
        }
        let negated = if self.negate { ", and `negate` is on" } else { "" };
        Ok(score.because(reason + negated))
    }

    fn role(&self) -> Role<'_> {
        Role::Reads(Part::Output)
    }

    fn is_binary(&self) -> bool {
        true
    }

    fn warnings(&self, _: &[&Case]) -> Vec<Problem> {
        self.check.warnings()
    }

    fn warning_without_contexts(&self) -> Option<Problem> {
        self.check.warning_without_contexts()
    }
}
