//! A user's own checker, in any language.

use std::sync::Arc;
use std::time::Duration;

use crate::case::{Case, CaseField, Conversation, Reply, Request, ToolCall};
use crate::client::process::{Argv, Program};
use crate::client::{self, Secrets};
use crate::document::json;
use crate::metric::{self, Built, Declaration, Kind, Metric, Properties, Scheduling, Score, kinds};
use crate::setting::{Positive, Section, section};

pub(super) const KINDS: &[Kind] = kinds! {
    /// A program reads the case and its reply as one line of JSON, and exits 0 to pass it or 1 to
    /// fail it.
    metric "command" => [Options::KEYS], build;
};

section! {
    struct Options {
        /// The checker and its arguments. It runs in the suite's folder, without a shell.
        argv: Argv,
        /// Pass what the checker fails, and fail what it passes.
        negate: bool = false,
        /// The seconds that one check may take; 120 if left out.
        timeout: Option<Positive>,
        /// Raise it when the checker's rules change, so that old scores are not compared with new.
        version: u32 = 1,
    }
}

fn build(declaration: &Declaration<'_>) -> Built {
    let Options { argv, negate, timeout, version } = declaration.options()?;
    Ok(Box::new(Checker {
        program: Program::new(argv, declaration.folder.path),
        negate,
        timeout: client::timeout(timeout),
        version,
        secrets: Arc::new(Secrets::around(declaration.folder.path)),
    }))
}

struct Checker {
    program: Program,
    negate: bool,
    timeout: Duration,
    version: u32,
    secrets: Arc<Secrets>,
}

impl Checker {
    /// If it `is_forbidding`, a reply that the program fails is a good one.
    fn check(&self, case: &Case, reply: &Reply, is_forbidding: bool) -> Result<Score, String> {
        let ended = self.program.run(line(case, reply)?, self.timeout, &self.secrets)?;
        let passed = match ended.status.code() {
            Some(0) => true,
            // Python and Node also exit 1 on a crash, which must not pass a negated check.
            Some(1) if !is_forbidding || ended.stderr.is_empty() => false,
            _ => return Err(ended.failure(self.program.name())),
        };
        let score = Score::new(passed != self.negate);
        let said = [&ended.stdout, &ended.stderr].into_iter().find(|text| !text.trim().is_empty());
        Ok(Score { note: said.map(|text| metric::Note::Text(self.secrets.quote(text))), ..score })
    }
}

impl Metric for Checker {
    fn signature(&self) -> String {
        let negate = if self.negate { " negate" } else { "" };
        format!("command v1 argv={} version={}{negate}", self.program.identity(), self.version)
    }

    fn properties(&self) -> Properties<'_> {
        let scheduling = Scheduling::Calls { at_once: crate::threads::cores() };
        Properties { scheduling, is_negated: self.negate, ..Properties::CHECK }
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.check(case, reply, self.negate)
    }

    fn score_as_forbidden(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.check(case, reply, !self.negate)
    }

    fn reads(&self, _: &Case, field: CaseField) -> bool {
        matches!(field, CaseField::Expected | CaseField::Metadata)
    }

    fn checker_files(&self) -> Vec<String> {
        self.program.possible_files()
    }
}

fn line(case: &Case, reply: &Reply) -> Result<String, String> {
    let expected = match &case.expected {
        Some(expected) if expected.is_structured => format!("[{}]", expected.answers().join(",")),
        expected => serde_json::json!(expected.as_ref().map(|e| e.answers())).to_string(),
    };
    let contexts = reply.contexts.iter().map(|c| serde_json::json!({"id": c.id, "text": c.text}));
    let messages = [Request::new(case, 0).messages(), reply.as_messages(case)].concat();
    Ok(format!(
        r#"{{"id":{},"input":{},"expected":{expected},"output":{},"contexts":{},"tool_calls":{},"messages":{},"usage":{},"metadata":{}}}"#,
        json::quoted(&case.id),
        case.input.json(),
        json::quoted(metric::output(reply)?),
        contexts.collect::<serde_json::Value>(),
        reply.tool_calls.iter().map(ToolCall::json).collect::<serde_json::Value>(),
        Conversation::new(messages).json.text(),
        serde_json::json!(reply.usage),
        case.metadata().unwrap_or("null"),
    ))
}
