//! A suite that is known to be sound.

use std::collections::BTreeSet;

use super::calibration::Calibration;
use super::case_rows::CaseRows;
use super::mutants::MutantSettings;
use super::{Found, MinimalPair, Reasoning, SuiteMetric};
use crate::baseline::Outputs;
use crate::case::{Case, Reply};
use crate::cassette;
use crate::client::Secrets;
use crate::document::Node;
use crate::error::{Place, Problem};
use crate::gate::Limits;
use crate::gate::auto::steady_replies;
use crate::metric::{Gauge, Scheduling};
use crate::setting::Located;
use crate::targets::{CallKind, DeclaredTarget, RunSettings, Target};
use crate::text::{counted, thousands};

pub(crate) struct Suite {
    pub found: Found,
    pub description: Option<String>,
    /// Without one, replies are recorded in the cases.
    pub target: Option<Box<dyn Target>>,
    pub rival: Option<Box<dyn Target>>,
    /// The target and the rival as they are written, which are there even when they are not built.
    pub declared_target: Option<DeclaredTarget>,
    pub declared_rival: Option<DeclaredTarget>,
    /// They are in the order of the file.
    pub metrics: Vec<SuiteMetric>,
    pub gauges: Vec<SuiteGauge>,
    /// They are in the order of the files, and each negated half follows its case.
    pub cases: Vec<Case>,
    /// The paths and globs that it names, and what its checkers are run with, from its folder.
    pub scoring_files: Vec<String>,
    pub case_rows: CaseRows,
    /// The binary cannot call a function under `dataset`. This names one whose cases it therefore lacks.
    pub unseen_cases: Option<Located<String>>,
    pub minimal_pairs: Vec<MinimalPair>,
    pub calibration: Calibration,
    pub mutants: MutantSettings,
    /// Its keys as they are written, without `cases`.
    pub settings: Node,
    pub run: RunSettings,
    /// This is set if the suite names no `repeats`, and its baseline lowers how often it is asked.
    pub shortened: Option<Shortened>,
    pub reasoning: Reasoning,
    pub live: bool,
    pub cassette: Option<cassette::Settings>,
    /// A metric or an assertion reads them, so they are kept and shown beside the output.
    pub reads_tool_calls: bool,
    /// This is `None` under `regression: off`.
    pub snapshot: Option<SnapshotRule>,
    pub outputs: Outputs,
    /// To hide wherever a reply is shown or stored.
    pub secrets: Secrets,
    /// A digest of all that its file says, with the files that it includes, and without layout and comments.
    pub digest: u64,
    pub warnings: Vec<Problem>,
}

impl Suite {
    /// The files that [`Metric::checker_files`] gives for any of its metrics.
    pub fn checker_files(&self) -> BTreeSet<String> {
        self.metrics.iter().flat_map(|declared| declared.metric.checker_files()).collect()
    }

    /// Any other target gives the same replies again, and for nothing.
    pub fn has_external_target(&self) -> bool {
        self.target.as_ref().is_some_and(|target| target.call_kind() == CallKind::External)
    }

    /// A reply as its metrics see it, or why it is not to be scored.
    pub fn understood(&self, reply: Reply) -> Result<Reply, String> {
        let mut reply = reply.understood_by(self.reads_tool_calls)?;
        self.reasoning.apply(&mut reply).map(|()| reply)
    }

    /// The most replies that its target gives to a case.
    pub fn repeats(&self) -> usize {
        self.run.repeats_of(self.target.as_deref())
    }

    /// The replies to each case that its metrics cannot do without.
    pub fn fewest_passes(&self) -> usize {
        self.metrics
            .iter()
            .map(|declared| declared.metric.properties().fewest_replies)
            .max()
            .unwrap_or(1)
    }

    /// Under `repeats: auto`, the passes that a baseline holds if no reply varies.
    pub fn steady_passes(&self) -> usize {
        steady_replies(self.cases.len(), self.run.most_repeats()).max(self.fewest_passes())
    }

    /// Under `repeats: auto`, the calls to the target that a baseline takes, in words.
    pub fn recording_calls(&self) -> String {
        let [steady, most] = [self.steady_passes(), self.repeats()].map(|it| it * self.cases.len());
        let calls = match steady < most {
            true => format!(
                "about {} if the system is steady, and {} if it samples",
                counted(steady, "call"),
                thousands(most)
            ),
            false => format!("about {}", counted(most, "call")),
        };
        let calls_out =
            |it: &SuiteMetric| matches!(it.metric.scheduling(), Scheduling::Calls { .. });
        match self.metrics.iter().any(calls_out) {
            true => format!("{calls}; its judge or checkers make their own for each new reply"),
            false => calls,
        }
    }

    /// The most replies to a case, if the suite has `repeats: auto`.
    pub fn auto_repeats(&self) -> Option<usize> {
        self.run.is_auto().then(|| self.repeats())
    }
}

/// Why a suite is asked less often than `repeats: auto` may.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortened {
    /// Its baseline holds one reply to a case.
    ToOneReply,
    /// It is run in shards, and its baseline is steady.
    ToSteadyPasses,
}

crate::setting::choice! {
    /// The rules are ordered from the loosest to the strictest.
    #[derive(PartialOrd, Ord)]
    pub(crate) enum SnapshotRule {
        Gate = "gate",
        Ratchet = "ratchet",
        Exact = "exact",
    }
}

pub(crate) struct SuiteGauge {
    pub name: String,
    pub gauge: Gauge,
    pub limits: Limits,
    pub tags: Vec<String>,
    pub place: Place,
}

/// Whether a metric's `tags` option takes in a case.
pub(crate) fn is_tagged(case: &Case, tags: &[String]) -> bool {
    tags.is_empty() || case.tags.iter().any(|tag| tags.contains(tag))
}
