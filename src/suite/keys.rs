//! The keys at the top of a suite.

use super::SnapshotRule;
use super::assertions::AssertList;
use super::cases::InlineCase;
use super::labels::LabelledRow;
use super::matrix::Matrix;
use super::metrics::MetricList;
use super::mutants::MutantSettings;
use super::reasoning::Reasoning;
use super::trials::{InlineOrFile, MinimalPair};
use crate::baseline::Outputs;
use crate::case::Stubs;
use crate::cassette;
use crate::dataset::CaseSource;
use crate::gate::Regression;
use crate::metric::ReadingOptions;
use crate::scorer::JudgeSettings;
use crate::setting::{Deferred, Key, Section, section};
use crate::targets::{DeclaredTarget, RunSettings};

pub(super) const TOP_KEYS: &[&[Key]] = &[SuiteKeys::KEYS, ReadingOptions::KEYS];

section! {
    /// Every value is deferred, so that reading this never fails and one pass finds every fault.
    pub(super) struct SuiteKeys {
        /// What the suite is about.
        description: Option<Deferred<String>>,
        /// The system under test. Without one, cases carry their own `output` and `contexts`.
        target: Option<DeclaredTarget>,
        /// Variants of the target by name. Each overrides some of its settings, and runs as the suite `<suite>@<name>`.
        matrix: Option<Deferred<Matrix>>,
        /// What to measure: a map of name to options or to a `min`, or a list of names.
        metrics: Option<Deferred<MetricList>>,
        /// What must hold of the reply to every case.
        assert: Option<Deferred<AssertList>>,
        /// Fixed results for tool calls, given to a model target and by `request.call_tool`. The first that matches a call answers it.
        stubs: Option<Deferred<Stubs>>,
        /// Cases written here.
        cases: Option<Deferred<Vec<InlineCase>>>,
        /// Cases from files, or from a function of the harness.
        dataset: Option<Deferred<CaseSource>>,
        /// `keep` scores a model's `<think>` blocks with its output; `drop` if left out.
        reasoning: Option<Deferred<Reasoning>>,
        /// The settings of the comparison with the baseline, or `off`.
        regression: Option<Deferred<Regression>>,
        /// Under `ratchet`, gains fail the `snapshot` test until they are accepted, and under `exact` any changed score does; `gate` if left out.
        snapshot: Option<Deferred<SnapshotRule>>,
        /// How much of each output the baseline keeps; `excerpt` if left out. With `none`, no text of a case goes into the baseline or the report folder.
        outputs: Option<Deferred<Outputs>>,
        /// A rival target that the suite's own must beat.
        beat: Option<DeclaredTarget>,
        /// Sentences that test the metrics themselves, here or in a file.
        minimal_pairs: Option<Deferred<InlineOrFile<MinimalPair>>>,
        /// Outputs with people's labels, here or in a file, to measure each metric's agreement.
        calibration: Option<Deferred<InlineOrFile<LabelledRow>>>,
        /// The settings of `--mutants`, which tests whether the suite catches wrong replies, or `off` to skip this suite.
        mutants: Option<Deferred<MutantSettings>>,
        /// The suite costs money or needs a key, so its tests are ignored unless asked for.
        live: Option<Deferred<bool>>,
        /// Commit the responses of the model and the judge, and replay them: `true`, or a map that names the `services` which the system calls.
        cassette: Option<Deferred<cassette::Settings>>,
        /// Concurrency, retries, repeats and limits for the calls of a run.
        run: Option<Deferred<RunSettings>>,
        /// The model that grades replies for metrics such as `rubric`, behind OpenAI's or Anthropic's API or a compatible one.
        judge: Option<Deferred<JudgeSettings>>,
    }
}
