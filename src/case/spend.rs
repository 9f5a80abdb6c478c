//! What a number of calls came to.

use serde::{Deserialize, Serialize};

use super::Usage;

/// The tokens are those of the replies that gave their usage.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Spend {
    pub calls: usize,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Spend {
    pub fn of_call(usage: Option<Usage>) -> Self {
        let (input_tokens, output_tokens) =
            usage.map_or((0, 0), |usage| (usage.input_tokens, usage.output_tokens));
        Self { calls: 1, input_tokens, output_tokens }
    }

    /// A target may claim any usage, so the sums saturate.
    pub fn plus(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            input_tokens: self.input_tokens.saturating_add(other.input_tokens),
            output_tokens: self.output_tokens.saturating_add(other.output_tokens),
        }
    }
}

impl std::iter::Sum for Spend {
    fn sum<I: Iterator<Item = Self>>(spends: I) -> Self {
        spends.fold(Self::default(), Self::plus)
    }
}
