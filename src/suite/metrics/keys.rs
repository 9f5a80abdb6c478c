//! The options that a metric has beside its own.

use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::gate::{Limits, Regression};
use crate::scorer;
use crate::setting::{Key, Located, OneOrMany, Positive, Schema, Section, Setting, Share, section};

section! {
    pub(super) struct SharedKeys {
        /// The metric to use under this name, so that one metric can appear with two sets of options.
        uses as "use": Option<Located<String>>,
        /// Score only the cases that have one of these tags.
        tags: OneOrMany<String> = OneOrMany(Vec::new()),
    }
}

section! {
    struct ShareLimits {
        /// The lowest value that passes.
        min: Option<Share>,
        /// The highest value that passes.
        max: Option<Share>,
    }
}

section! {
    struct UnboundedLimits {
        /// The lowest value that passes.
        min: Option<Positive>,
        /// The highest value that passes.
        max: Option<Located<Positive>>,
    }
}

section! {
    pub(super) struct ScoreKeys {
        /// This metric's own settings for the comparison with the baseline, or `off`.
        regression: Option<Located<Regression>>,
        /// The share of the minimal pairs that may fool the metric; 0 if left out.
        max_fooled: Option<Located<Share>>,
        /// The lowest Spearman correlation with the `calibration` labels that passes.
        min_agreement: Option<Located<Share>>,
    }
}

section! {
    pub(super) struct BudgetKeys {
        /// The highest value that passes.
        max: Option<Positive>,
    }
}

/// The values that a metric can take, which decide how its thresholds are written.
#[derive(Clone, Copy)]
pub(in crate::suite) enum Range {
    /// Values run from 0 to 1, and higher is better.
    Share,
    /// Values start at 1, and lower is better.
    Unbounded,
}

impl Range {
    pub fn of(kind: &str) -> Self {
        if scorer::is_unbounded(kind) { Self::Unbounded } else { Self::Share }
    }

    /// The key that a lone threshold stands for.
    pub fn threshold_key(self) -> &'static str {
        match self {
            Self::Share => "min",
            Self::Unbounded => "max",
        }
    }

    pub fn threshold_schema(self) -> Schema {
        match self {
            Self::Share => Share::schema(),
            Self::Unbounded => Positive::schema(),
        }
    }

    /// Every key of a metric whose own options are `own`.
    pub fn keys_with(self, own: &[&'static [Key]]) -> Vec<&'static [Key]> {
        [&[SharedKeys::KEYS, self.limit_keys(), ScoreKeys::KEYS], own].concat()
    }

    pub fn limit_keys(self) -> &'static [Key] {
        match self {
            Self::Share => ShareLimits::KEYS,
            Self::Unbounded => UnboundedLimits::KEYS,
        }
    }

    pub fn read_limits(self, options: &Node) -> Result<Limits, Problems> {
        let (min, max) = match self {
            Self::Share => {
                let ShareLimits { min, max } = ShareLimits::read_keys(options)?;
                (min.map(|min| min.0), max.map(|max| max.0))
            }
            Self::Unbounded => {
                let UnboundedLimits { min, max } = UnboundedLimits::read_keys(options)?;
                if let Some(max) = max.as_ref().filter(|max| max.value.0 < 1.0) {
                    let message = "a perplexity is at least 1, so no value could pass";
                    let help = "give the highest that you accept, like `max: 60`";
                    return Err(Problem::at(&max.place, message).help(help).into());
                }
                (min.map(|min| min.0), max.map(|max| max.value.0))
            }
        };
        let limits = Limits { min: min.map(Into::into), max: max.map(Into::into) };
        if limits.min.zip(limits.max).is_some_and(|(min, max)| min > max) {
            let message = "`min` is above `max`, so no value could pass";
            return Err(Problem::at(&options.place, message).help("swap them").into());
        }
        Ok(limits)
    }
}
