//! All that came of one suite. Every report is drawn from this alone.

mod matrix;
pub(crate) mod passing;

pub(crate) use matrix::EntryResults;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::case::{Reply, Spend, StoredReply};
use crate::error::{Place, Problem, Problems};
use crate::gate::{Changes, Diagnosis, Estimate, Judgement, RegressedTag, Unpaired};
use crate::metric::{FunnelTable, Pooling, StoredSignature};
use crate::stats::Fixed;
use crate::suite::{Found, Limits, MatrixEntry, SnapshotRule, Test};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub name: String,
    pub file: Place,
    pub entry: Option<MatrixEntry>,
    /// Tells apart the projects of a report folder, whose paths may look alike.
    #[serde(skip)]
    pub project: PathBuf,
    pub description: Option<String>,
    pub warnings: Vec<Problem>,
    pub tests: Vec<(Test, Status)>,
    pub state: State,
    pub written: Written,
    pub approval: Option<Approval>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Status {
    Passed,
    Failed,
    Ignored,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum State {
    NotLoaded(Problems),
    /// Live, and not asked for.
    Ignored,
    /// One shard's replies were written, and nothing was judged.
    Collected {
        replies: usize,
    },
    /// The branch removed it, with approval.
    Removed,
    /// The target could not be started, or failed so often that the run was stopped.
    NotMeasured(Problems),
    Measured(Box<Results>),
}

impl Outcome {
    /// With the status of each of `tests`.
    pub fn new(found: Found, tests: Vec<Test>, state: State, written: Written) -> Self {
        let status = |test: &Test| match &state {
            State::Ignored => Status::Ignored,
            _ if *test == Test::Snapshot && matches!(written, Written::Failed(_)) => Status::Failed,
            State::Collected { .. } | State::Removed => Status::Passed,
            State::Measured(results) if results.passes(test) => Status::Passed,
            State::NotLoaded(_) | State::NotMeasured(_) | State::Measured(_) => Status::Failed,
        };
        let tests = tests.into_iter().map(|test| (test.clone(), status(&test))).collect();
        Self {
            name: found.name,
            file: Place::file(found.path),
            entry: found.entry,
            project: PathBuf::new(),
            approval: None,
            description: None,
            warnings: Vec::new(),
            tests,
            state,
            written,
        }
    }

    pub fn entry_name(&self) -> Option<&str> {
        self.entry.as_ref().map(|entry| entry.name.as_str())
    }

    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|(_, status)| *status == Status::Failed).map(|(test, _)| test)
    }

    pub fn results(&self) -> Option<&Results> {
        match &self.state {
            State::Measured(results) => Some(results),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Results {
    /// Sorted by id.
    pub cases: Vec<CaseOutcome>,
    /// In the order of the suite.
    pub metrics: Vec<MetricOutcome>,
    pub gauges: Vec<GaugeOutcome>,
    /// The most replies that a case gets.
    pub repeats: usize,
    /// The suite has `repeats: auto`, so a case may have fewer.
    #[serde(default)]
    pub is_auto: bool,
    /// `None` if it was not run.
    #[serde(default)]
    pub spending: Option<Spending>,
    pub max_errors: usize,
    /// `None` for a suite that has no baseline by design.
    pub baseline: Option<BaselineOutcome>,
    pub diagnosis: Option<Diagnosed>,
    pub funnel: Option<FunnelTable>,
    /// Set for an entry of a matrix.
    pub entry: Option<Box<EntryResults>>,
    /// It was read from snapshots and not run, so the outcome's file is a snapshot, not a suite.
    #[serde(default)]
    pub is_from_snapshots: bool,
}

/// The calls of a run. A recorded reply and a judge's cached verdict take none.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Spending {
    pub target: Spend,
    pub rival: Spend,
    pub judge: Spend,
}

impl Results {
    /// The other half of the negation pair that `case` is in.
    pub fn other_half(&self, case: &CaseOutcome) -> Option<&CaseOutcome> {
        self.cases.get(case.half?.other as usize)
    }

    /// The case that holds the score of `case` on a metric, which for a pair is its first half.
    pub fn scored_as<'a>(&'a self, case: &'a CaseOutcome, metric: usize) -> &'a CaseOutcome {
        let is_with_other = self.metrics[metric].is_of_pairs && case.is_negated_half();
        self.other_half(case).filter(|_| is_with_other).unwrap_or(case)
    }
}

impl CaseOutcome {
    pub fn description(&self) -> Option<&str> {
        self.details.as_ref()?.description.as_deref()
    }

    pub fn assertions(&self) -> &[AssertionOutcome] {
        self.details.as_ref().map_or(&[], |details| &details.assertions)
    }

    /// The result that is compared with the baseline.
    pub fn compared(&self) -> &CaseResult {
        self.on_ref.as_ref().map_or(&self.now, |on_ref| &on_ref.result)
    }

    pub fn is_negated_half(&self) -> bool {
        self.half.is_some_and(|half| half.is_negated)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CaseOutcome {
    pub id: String,
    pub place: Place,
    pub input: String,
    /// Empty if the case has none; `[""]` if it is unanswerable.
    pub expected: Box<[String]>,
    /// The ids of the documents graded above 0.
    pub relevant: Box<[String]>,
    pub tags: Box<[String]>,
    /// Set on both halves of a negation pair.
    pub half: Option<Half>,
    pub now: CaseResult,
    /// From the baseline, if it can be paired. Its output is as much as the baseline keeps.
    pub before: Option<Box<CaseResult>>,
    pub rival: Option<Box<CaseResult>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<Box<CaseDetails>>,
    /// Under `--against`, if the branch edited what the case expects.
    pub on_ref: Option<Box<OnRef>>,
    /// The output changed, and only after the part that the baseline keeps.
    pub has_unseen_change: bool,
}

/// A case as the ref has it, and how this run's reply does by that.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OnRef {
    pub expected: Box<[String]>,
    pub result: CaseResult,
    /// Their places are in the ref's files.
    #[serde(default)]
    pub assertions: Box<[AssertionOutcome]>,
}

/// What the cases of a large benchmark do not have, and so must not take room for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct CaseDetails {
    pub description: Option<Box<str>>,
    /// Empty if no metric checked them.
    pub assertions: Box<[AssertionOutcome]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct AssertionOutcome {
    #[serde(with = "crate::case::shared")]
    pub text: std::sync::Arc<str>,
    pub place: Place,
    /// The share of the case's replies for which it holds.
    pub held: Fixed,
    /// The same in the baseline, if that can be paired.
    pub held_before: Option<Fixed>,
    /// Why it does not hold for the reply that is shown.
    pub reason: Option<Box<str>>,
}

impl AssertionOutcome {
    pub fn holds(&self) -> bool {
        self.held == Fixed::ONE
    }

    pub fn has_stopped_holding(&self) -> bool {
        self.held_before.is_some_and(|before| self.held < before)
    }
}

/// A case's part in a negation pair.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Half {
    pub is_negated: bool,
    /// The position of the other half among the cases.
    other: u32,
}

impl Half {
    pub fn new(is_negated: bool, other: usize) -> Self {
        Self { is_negated, other: other as u32 }
    }
}

/// How one system did on one case. A run holds several for each case, hence the boxed slices.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CaseResult {
    /// That of the worst repeat, abridged. It counts as cut short if any repeat was.
    #[serde(with = "StoredReply")]
    pub reply: Reply,
    pub error: Option<String>,
    /// One for each metric; `None` where it does not score the case.
    pub scores: Box<[Option<Fixed>]>,
    /// What a metric, by its index, said about its score.
    pub notes: Box<[(usize, String)]>,
    /// Its repeats did not all score the same.
    pub is_unstable: bool,
    /// `None` for a single reply.
    #[serde(default)]
    pub replies: Option<Box<ReplyCounts>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ReplyCounts {
    pub count: usize,
    /// For each metric that scores every one of them 0 or 1, how many score 1.
    pub right: Box<[Option<usize>]>,
}

impl CaseResult {
    pub fn output(&self) -> Option<&str> {
        self.reply.output.as_deref()
    }

    /// What the metric with this index said about its score.
    pub fn notes_of(&self, metric: usize) -> impl Iterator<Item = &str> {
        self.notes.iter().filter(move |(of, _)| *of == metric).map(|(_, note)| note.as_str())
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MetricOutcome {
    pub name: String,
    pub place: Place,
    pub signature: String,
    pub limits: Limits,
    pub pooling: Pooling,
    /// The cases that errored, if it has no worst score for them. Any fails its tests.
    pub unscored: usize,
    /// It judges retrieval, not the output.
    pub is_of_retrieval: bool,
    /// Its scores belong to negation pairs, and stand with the first half.
    pub is_of_pairs: bool,
    /// `None` in a suite without cases.
    pub estimate: Option<Estimate>,
    /// Every reply scores 0 or 1.
    pub is_binary: bool,
    /// Under `--against`, for a metric with a threshold and no comparison: its value on the ref's
    /// cases as the ref has them, if the branch has edited or added any.
    pub value_on_ref: Option<Fixed>,
    pub by_tag: Vec<TagValue>,
    /// Only where the metric itself passes.
    pub regressed_tags: Vec<RegressedTag>,
    pub by_type: Vec<TypeScores>,
    /// `None` if it is not gated or there is no baseline to read.
    pub regression: Option<Result<Judgement, Unpaired>>,
    pub lost_context: Option<LostContext>,
    pub beat: Option<Result<Judgement, Unpaired>>,
    pub minimal_pairs: Option<PairsOutcome>,
    pub agreement: Option<Agreement>,
}

impl MetricOutcome {
    /// A case's change on this metric, which has `index`. Positive is better.
    pub fn gain(&self, index: usize, before: &CaseResult, now: &CaseResult) -> Option<Fixed> {
        Some(self.pooling.gain(before.scores[index]?, now.scores[index]?))
    }

    pub fn is_of_assertions(&self) -> bool {
        StoredSignature::is_of_assertions(&self.signature)
    }

    /// What a `must_pass` case has to reach by itself.
    pub fn bar(&self) -> Option<Fixed> {
        if self.pooling.is_lower_better() { self.limits.max } else { self.limits.min }
    }

    /// Whether its comparison with the baseline was made, and fails.
    pub fn has_dropped(&self) -> bool {
        self.judgement()
            .is_some_and(|it| !it.passes() || (it.policy.by_tag && !self.regressed_tags.is_empty()))
    }

    pub fn judgement(&self) -> Option<&Judgement> {
        self.regression.as_ref()?.as_ref().ok()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TagValue {
    pub tag: String,
    pub cases: usize,
    pub value: Fixed,
    /// Since the baseline, on the cases that both have.
    pub delta: Option<Fixed>,
}

/// For one entity type, slot, tool or label. A share with nothing to divide by is `None`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TypeScores {
    pub name: String,
    pub precision: Option<Fixed>,
    pub recall: Option<Fixed>,
    pub f1: Fixed,
    pub expected: Fixed,
    /// Of a label: its F1 in the baseline and now, on the cases that both have.
    #[serde(default)]
    pub compared: Option<[Fixed; 2]>,
    /// Of a label: what its cases were given in its place, the commonest first.
    #[serde(default)]
    pub confusions: Vec<Confusion>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Confusion {
    /// A position in `by_type`. `None` for errors, and for outputs that no case expects.
    pub given: Option<usize>,
    /// With repeats, a case counts by the share of its replies.
    pub cases: Fixed,
}

impl TypeScores {
    pub fn delta(&self) -> Option<Fixed> {
        self.compared.map(|[before, now]| now - before)
    }

    /// Whether a label of several cases was found in the baseline, and is found no more.
    pub fn is_lost(&self) -> bool {
        self.f1 == Fixed::ZERO
            && self.expected > Fixed::ONE
            && self.delta().is_some_and(|it| it < Fixed::ZERO)
    }
}

/// Whether the cases that got worse on an answer metric also got worse on retrieval.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct LostContext {
    /// The index of the retrieval metric that tells.
    pub metric: usize,
    /// The worse cases that it scores.
    pub of: usize,
    pub lost: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct GaugeOutcome {
    pub name: String,
    pub place: Place,
    pub signature: String,
    pub limits: Limits,
    pub cases: usize,
    pub value: Result<Fixed, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PairsOutcome {
    pub total: usize,
    pub separated: usize,
    pub fooled: Vec<FooledBy>,
    pub max_fooled: Fixed,
    pub errors: Vec<Problem>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FooledBy {
    pub place: Place,
    pub reference: String,
    pub paraphrase: (String, Fixed),
    pub flipped: (String, Fixed),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Agreement {
    pub rows: usize,
    /// Or why there is none.
    pub spearman: Result<Fixed, Uniform>,
    pub kappa: Option<Fixed>,
    pub min: Option<Fixed>,
    /// The rows on which metric and label are furthest apart.
    pub disputes: Vec<Dispute>,
    pub errors: Vec<Problem>,
}

/// The side whose values are all alike, which leaves nothing to correlate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Uniform {
    Labels,
    Scores,
}

impl Uniform {
    pub fn explain(self, metric: &str) -> Problem {
        let (alike, help) = match self {
            Self::Labels => {
                ("the `calibration` labels are all alike", "label both good and bad outputs")
            }
            Self::Scores => (
                "it gives every labelled row the same score",
                "add rows that it can tell apart, or choose another metric",
            ),
        };
        Problem::new(format!("`{metric}` has no agreement to measure, as {alike}")).help(help)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Dispute {
    pub place: Place,
    pub expected: Vec<String>,
    pub output: String,
    pub score: Fixed,
    pub label: f64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Diagnosed {
    pub diagnosis: Diagnosis,
    /// Indices of the two metrics that it rests on.
    pub retrieval: usize,
    pub answers: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct BaselineOutcome {
    pub file: Place,
    /// The git ref that the baseline came from.
    pub against: Option<String>,
    /// What the branch has changed that a maintainer must approve.
    pub loosened: Vec<String>,
    pub rule: SnapshotRule,
    /// Since the suite's own baseline, also under `--against`.
    pub changes: Result<Changes, NoBaseline>,
    /// The run is better than that baseline, which should keep the gains.
    pub has_gains: bool,
    /// The run is to be recorded as the baseline.
    pub is_accepted: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum NoBaseline {
    Missing,
    /// It was compared with all the same, and the proposal resolves it.
    Unmerged(Problem),
    Unreadable(Problem),
}

/// A suite that `--approve` takes out from under the ref's gate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Approval {
    /// The ref's name.
    pub against: String,
    /// What needed the approval, and how far each value has moved.
    pub waived: Vec<String>,
}

/// What the run did about the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Written {
    Nothing,
    Proposed,
    Recorded,
    /// It would have proposed, but this is CI, or `INSTA_UPDATE=no`.
    Withheld,
    /// The same, but the proposal is in the report folder.
    Exported,
    /// The `run` test failed, and such a run is never stored.
    Refused,
    Failed(Problem),
}
