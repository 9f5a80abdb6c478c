//! `refusal`: the output declines when it should, and only then.

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::{Problem, Problems};
use crate::metric::{Declaration, Unscorable};
use crate::setting::{Located, OneOrMany, section};
use crate::text::refusal::{self, folded};

section! {
    pub(super) struct Options {
        /// What the system says when it declines, in place of the built-in English phrases.
        phrases: Option<Located<OneOrMany<String>>>,
        /// Whether a reply with no contexts must decline. Turn it off if nothing is retrieved.
        retrieval: bool = true,
    }
}

pub(super) struct Refusal {
    /// Folded and sorted.
    phrases: Option<Vec<String>>,
    retrieval: bool,
}

impl Check for Refusal {
    const NAME: &str = "refusal";
    const READS_EXPECTED: bool = true;

    fn settings(&self) -> String {
        let phrases = self.phrases.iter().flatten().map(|text| format!(" phrase={}", quoted(text)));
        phrases.chain((!self.retrieval).then(|| " retrieval=false".into())).collect()
    }

    fn admit(&self, case: &Case) -> Result<(), Unscorable> {
        let can_decide = self.retrieval || case.expected.is_some();
        if can_decide { Ok(()) } else { Err(Unscorable::lacks("expected")) }
    }

    fn warning_without_contexts(&self) -> Option<Problem> {
        self.retrieval.then(|| {
            Problem::new("no reply has any contexts, so `refusal` wants every output to decline")
                .help("for a system that retrieves nothing, set `retrieval: false`")
        })
    }

    fn examine(&self, case: &Case, reply: &Reply, output: &str) -> Result<Finding, String> {
        let is_unanswerable = case.is_unanswerable();
        let lacks_context = self.retrieval && reply.contexts.is_empty();
        Ok(match (self.refusal_in(output), is_unanswerable, lacks_context) {
            (Some(how), false, false) => {
                Finding::no(format!("the output {how}, though it should answer"))
            }
            (Some(how), ..) => Finding::yes(format!("the output rightly {how}")),
            (None, true, _) => {
                Finding::no("the case is unanswerable, but the output does not decline")
            }
            (None, _, true) => Finding::no(
                "no context was retrieved, but the output does not decline \
                 (for a system that retrieves nothing, set `retrieval: false`)",
            ),
            (None, ..) => Finding::yes("the output rightly answers"),
        })
    }
}

impl Refusal {
    pub fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { phrases, retrieval } = declaration.options()?;
        let Some(Located { value: OneOrMany(phrases), place }) = phrases else {
            return Ok(Self { phrases: None, retrieval });
        };
        let mut phrases: Vec<String> = phrases.iter().map(|phrase| folded(phrase)).collect();
        phrases.sort();
        if phrases.first().is_none_or(String::is_empty) {
            return Err(Problem::at(&place, "`phrases` is empty, or has an empty phrase")
                .help("list what the system says when it declines; an empty output always counts")
                .into());
        }
        Ok(Self { phrases: Some(phrases), retrieval })
    }

    /// How the output declines, if it does.
    fn refusal_in(&self, output: &str) -> Option<String> {
        let output = output.trim_start();
        if output.is_empty() {
            return Some("is empty".into());
        }
        Some(format!("declines with `{}`", refusal::phrase_in(output, self.phrases.as_deref())?))
    }
}
