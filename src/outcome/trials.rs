//! How a metric itself fared, on minimal pairs and on labelled rows.

use serde::{Deserialize, Serialize};

use crate::commands::Commands;
use crate::error::{Place, Problem};
use crate::stats::{Counts, Fixed};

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
    pub spearman: Result<Fixed, Unmeasured>,
    pub kappa: Option<Fixed>,
    #[serde(default)]
    pub counts: Counts,
    pub min: Option<Fixed>,
    /// Those on which metric and label are furthest apart come first.
    #[serde(default)]
    pub disagreements: Vec<Disagreement>,
    /// The metric's verdict on each row, after the row's digest.
    #[serde(default)]
    pub verdicts: Vec<(u64, bool)>,
    pub errors: Vec<Problem>,
}

/// Why there is nothing to correlate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Unmeasured {
    NoFile,
    NoLabels,
    #[serde(rename = "Labels")]
    LabelsAlike,
    #[serde(rename = "Scores")]
    ScoresAlike,
}

impl Unmeasured {
    pub fn explain(self, metric: &str, commands: &Commands) -> Problem {
        let label = format!("label some replies with `{}`", commands.label());
        let (why, help) = match self {
            Self::NoFile => ("a file under `calibration` does not exist yet", label),
            Self::NoLabels => ("it has no labels yet", label),
            Self::LabelsAlike => {
                ("the `calibration` labels are all alike", "label both good and bad outputs".into())
            }
            Self::ScoresAlike => (
                "it gives every labelled row the same score",
                "it cannot tell the good ones from the bad: mend its rubric, or choose another metric".into(),
            ),
        };
        Problem::new(format!("`{metric}` has no agreement to measure, as {why}")).help(help)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Disagreement {
    pub place: Place,
    /// The sentence, if the row labels an assertion.
    pub rubric: Option<String>,
    pub input: String,
    pub expected: Vec<String>,
    pub output: String,
    /// The output that it was compared with, if the row labels a `preference`.
    pub other: Option<String>,
    pub score: Fixed,
    pub label: f64,
    pub reason: Option<String>,
}
