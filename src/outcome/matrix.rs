//! What an entry of a matrix keeps, so that reports can set it beside the others.

use serde::{Deserialize, Serialize};

use crate::baseline::{Row, Scores};
use crate::case::Usage;
use crate::gate::Policy;
use crate::metric::{CallCost, Gauge};
use crate::stats::Fixed;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct EntryResults {
    /// No row is marked as errored, so an error counts in a difference as it does in a value.
    pub scores: Scores,
    /// One policy for each column.
    pub policies: Vec<Policy>,
    /// In seconds; `None` if no call was timed.
    pub latency_p95: Option<Fixed>,
    /// The mean usage of a call, if every reply reported its usage.
    pub usage: Option<Usage>,
}

impl EntryResults {
    pub fn new(scores: &Scores, policies: Vec<Policy>, calls: &[CallCost]) -> Self {
        let bare = |row: &Row| Row { errored: false, ..row.clone() };
        let rows = scores.rows.iter().map(bare).collect();
        Self {
            scores: Scores { columns: scores.columns.clone(), rows },
            policies,
            latency_p95: Gauge::LatencyP95.read(calls).ok(),
            usage: mean_usage(calls),
        }
    }
}

fn mean_usage(calls: &[CallCost]) -> Option<Usage> {
    let replies = calls.iter().filter(|call| call.is_billed());
    let usages: Vec<Usage> = replies.map(|call| call.usage).collect::<Option<_>>()?;
    let mean = |tokens: fn(&Usage) -> u64| {
        let total: f64 = usages.iter().map(|usage| tokens(usage) as f64).sum();
        (total / usages.len() as f64).round() as u64
    };
    (!usages.is_empty()).then(|| Usage {
        input_tokens: mean(|usage| usage.input_tokens),
        output_tokens: mean(|usage| usage.output_tokens),
    })
}
