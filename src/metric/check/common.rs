//! What all checks share: their trait, and how one becomes a metric.

use crate::case::{Case, CaseField, Reply};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::metric::demand::{Demand, Terms};
use crate::metric::empty::NeedsOutput;
use crate::metric::{
    Admission, Built, Declaration, Metric, Properties, Reading, ReadingOptions, Score, Unscorable,
};
use crate::setting::section;

section! {
    pub(super) struct Options {
        /// Pass where the check would fail. A case that errors still scores 0.
        negate: bool = false,
    }
}

section! {
    pub(super) struct SchemaOptions {
        /// The schema, or its JSON or YAML file.
        value: Node,
    }
}

/// The part of a metric that is particular to one check.
pub(super) trait Check: Sized + Send + Sync + 'static {
    const NAME: &str;

    /// Whether it goes by the case's `expected`.
    const READS_EXPECTED: bool = false;

    /// Its part of the signature, with a space before each setting.
    fn settings(&self) -> String;

    /// Its settings, if they can be compared with other settings of it.
    fn terms(&self) -> Option<Terms> {
        None
    }

    /// Why it would hold unseen if what it looks for were forbidden.
    fn fault_as_forbidden(&self) -> Option<Problem> {
        None
    }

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

/// A check's result. It has a reason either way, since `negate` turns a pass into a failure.
pub(super) struct Finding {
    pub holds: bool,
    pub reason: String,
}

impl Finding {
    pub fn yes(reason: impl Into<String>) -> Self {
        Self { holds: true, reason: reason.into() }
    }

    pub fn no(reason: impl Into<String>) -> Self {
        Self { holds: false, reason: reason.into() }
    }
}

struct Checked<C> {
    check: C,
    negate: bool,
    /// What a failure adds to its reason.
    remark: &'static str,
    reading: Reading,
    needs_output: NeedsOutput,
    warning_without_contexts: Option<Box<Problem>>,
}

pub(super) fn build<C: Check>(check: Result<C, Problems>, declaration: &Declaration<'_>) -> Built {
    let mut problems = Problems::default();
    let check = problems.keep(check);
    // The suite's `extract` is ignored: it would hide the rest of the output from the check.
    let alone = Declaration { defaults: &ReadingOptions::default(), ..*declaration };
    let rest = problems.keep(Reading::with_options(&alone));
    let (check, (Options { negate }, reading)) = check.zip(rest).ok_or(problems)?;
    if negate && let Some(fault) = check.fault_as_forbidden() {
        let value = declaration.node.get("value").unwrap_or(declaration.node);
        return Err(fault.with_place(&value.place).into());
    }
    let remark = if negate && !declaration.is_assertion() { ", and `negate` is on" } else { "" };
    let needs_output = NeedsOutput::of(declaration);
    let warning_without_contexts = check.warning_without_contexts().map(Box::new);
    Ok(Box::new(Checked { check, negate, remark, reading, needs_output, warning_without_contexts }))
}

impl<C: Check> Metric for Checked<C> {
    fn signature(&self) -> String {
        let negate = if self.negate { " negate=true" } else { "" };
        let (settings, extract) = (self.check.settings(), self.reading.extract_signature());
        format!("{} v1{settings}{extract}{negate}", C::NAME)
    }

    fn properties(&self) -> Properties<'_> {
        let warning_without_contexts = self.warning_without_contexts.as_deref();
        Properties { is_negated: self.negate, warning_without_contexts, ..Properties::CHECK }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.check.admit(case).map(|()| Admission::Scored)
    }

    fn reads(&self, _: &Case, field: CaseField) -> bool {
        C::READS_EXPECTED && field == CaseField::Expected
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.needs_output.score(case, reply, |reply| {
            let answer = self.reading.answer(reply)?;
            let Finding { holds, reason } = self.check.examine(case, reply, &answer.text)?;
            let passes = holds != self.negate;
            let score = answer.explain(Score::new(passes));
            Ok(if passes { score } else { score.because(reason + self.remark) })
        })
    }

    fn score_as_forbidden(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        match self.check.fault_as_forbidden() {
            Some(Problem { message, help, .. }) => {
                Err(format!("{message}: {}", help.unwrap_or_default()))
            }
            None => self.score(case, reply),
        }
    }

    fn demand(&self, _: bool) -> Option<Demand> {
        let setting = [C::NAME, &self.reading.extract_signature()].concat();
        Some(Demand { setting, terms: self.check.terms()? })
    }

    fn warnings(&self, _: &[&Case]) -> Vec<Problem> {
        self.check.warnings()
    }
}
