//! How a metric itself fared, on minimal pairs and on labelled rows.

use serde::{Deserialize, Serialize};

use crate::error::{Place, Problem};
use crate::stats::Fixed;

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
    pub spearman: Result<Fixed, Constant>,
    pub kappa: Option<Fixed>,
    pub min: Option<Fixed>,
    /// The rows on which metric and label are furthest apart.
    pub disputes: Vec<Dispute>,
    pub errors: Vec<Problem>,
}

/// The side whose values are all alike, which leaves nothing to correlate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Constant {
    Labels,
    Scores,
}

impl Constant {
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
