//! The `regression` settings.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Count, Located, Schema, Setting, Share, choice, schema, section};
use crate::stats::{Fixed, Resampling};

choice! {
    pub(crate) enum OnInconclusive {
        Fail = "fail",
        Warn = "warn",
    }
}

choice! {
    pub(crate) enum Require {
        Held = "held",
        Better = "better",
    }
}

choice! {
    pub(crate) enum Correction {
        None = "none",
        Holm = "holm",
    }
}

/// Every setting of the gate, for one metric.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Policy {
    pub confidence: Fixed,
    pub margin: Fixed,
    pub min_drop: Fixed,
    /// Takes the place of `min_drop` where `repeats: auto` finds that the system samples.
    #[serde(default)]
    pub min_drop_if_sampling: Fixed,
    pub rounds: usize,
    pub seed: u64,
    pub inconclusive: OnInconclusive,
    pub require: Require,
    pub correction: Correction,
    /// Under `repeats: auto`, the share of an unchanged system's runs that may fail.
    pub false_alarms: Fixed,
    /// A tag that regresses by itself fails the metric.
    pub by_tag: bool,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            confidence: 0.95.into(),
            margin: 0.05.into(),
            min_drop: Fixed::ZERO,
            min_drop_if_sampling: 0.01.into(),
            rounds: 10_000,
            seed: 0,
            inconclusive: OnInconclusive::Fail,
            require: Require::Held,
            correction: Correction::None,
            false_alarms: 0.02.into(),
            by_tag: true,
        }
    }
}

impl Policy {
    /// The policy for a system that samples, under `repeats: auto`.
    pub fn sampling(self) -> Self {
        Self { min_drop: self.min_drop_if_sampling, ..self }
    }

    /// The share of `false_alarms` that falls to each of `metrics`.
    pub fn alpha(&self, metrics: usize) -> f64 {
        self.false_alarms.get() / metrics.max(1) as f64
    }

    pub fn resampling(&self) -> Resampling {
        Resampling { rounds: self.rounds, seed: self.seed }
    }

    pub fn only_warns(&self) -> bool {
        self.inconclusive == OnInconclusive::Warn
    }

    /// Each setting under which this policy lets through what `other` would not.
    pub fn looser_than(&self, other: &Self) -> Vec<String> {
        // The pattern has no `..`, so that a new setting does not compile until it is classed here.
        let Self {
            confidence,
            margin,
            min_drop,
            min_drop_if_sampling,
            inconclusive,
            require,
            correction,
            false_alarms,
            by_tag,
            rounds,
            seed,
        } = *other;
        let mut ways = Vec::new();
        let mut note = |is_looser: bool, key: &str, before: &dyn Display, now: &dyn Display| {
            ways.extend(is_looser.then(|| format!("`{key}` went from {before} to {now}")));
        };
        let why = "lower makes `held` easier, and higher makes `regressed` harder";
        let explained = format!("{} ({why})", self.confidence);
        note(self.confidence != confidence, "confidence", &confidence, &explained);
        note(self.margin > margin, "margin", &margin, &self.margin);
        note(self.min_drop > min_drop, "min_drop", &min_drop, &self.min_drop);
        let is_unset =
            self.min_drop <= min_drop && self.min_drop_if_sampling > min_drop_if_sampling;
        note(is_unset, "min_drop", &min_drop_if_sampling, &"its default");
        note(self.false_alarms < false_alarms, "false_alarms", &false_alarms, &self.false_alarms);
        note(by_tag && !self.by_tag, "by_tag", &by_tag, &self.by_tag);
        note(self.rounds < rounds, "rounds", &rounds, &self.rounds);
        note(self.seed != seed, "seed", &seed, &self.seed);
        let only_warns = self.only_warns() && !other.only_warns();
        note(only_warns, "inconclusive", &inconclusive, &self.inconclusive);
        let needs_less = (require, self.require) == (Require::Better, Require::Held);
        note(needs_less, "require", &require, &self.require);
        let is_corrected = (correction, self.correction) == (Correction::None, Correction::Holm);
        note(is_corrected, "correction", &correction, &self.correction);
        ways
    }

    /// This policy with what `regression` sets laid over it.
    pub fn with(self, regression: Option<&Regression>) -> Self {
        let Some(Regression::On(set)) = regression else { return self };
        let share =
            |set: Option<Share>, inherited| set.map_or(inherited, |Share(share)| share.into());
        Self {
            confidence: share(set.confidence.as_ref().map(|given| given.value), self.confidence),
            margin: share(set.margin, self.margin),
            min_drop: share(set.min_drop, self.min_drop),
            min_drop_if_sampling: share(set.min_drop, self.min_drop_if_sampling),
            rounds: set.rounds.as_ref().map_or(self.rounds, |given| given.value.0),
            seed: set.seed.unwrap_or(self.seed),
            inconclusive: set.inconclusive.unwrap_or(self.inconclusive),
            require: set.require.unwrap_or(self.require),
            by_tag: set.by_tag.unwrap_or(self.by_tag),
            correction: set.correction.unwrap_or(self.correction),
            false_alarms: share(set.false_alarms.as_ref().map(|it| it.value), self.false_alarms),
        }
    }
}

section! {
    #[derive(Debug, Clone)]
    pub(crate) struct PolicyKeys {
        /// The share of the bootstrap's resamples that must agree on a verdict; 0.95 if left out.
        confidence: Option<Located<Share>>,
        /// The largest drop that still counts as held; 0.05 if left out.
        margin: Option<Share>,
        /// A drop is a regression only if it is larger than this. If left out, 0, or 0.01 when `repeats: auto` finds that scores vary between calls.
        min_drop: Option<Share>,
        /// How many resamples to draw, from 100; 10000 if left out.
        rounds: Option<Located<Count<1_000_000>>>,
        /// Seeds the resampling; 0 if left out.
        seed: Option<u64>,
        /// Whether an inconclusive comparison fails or only warns; `fail` if left out.
        inconclusive: Option<OnInconclusive>,
        /// `better` lets only an improvement pass; `held` if left out.
        require: Option<Require>,
        /// `holm` allows for the number of metrics that are compared; `none` if left out.
        correction: Option<Correction>,
        /// Under `repeats: auto`, the share of an unchanged system's runs that may fail; 0.02 if left out.
        false_alarms: Option<Located<Share>>,
        /// Whether the metric fails when the cases of one tag regress; `true` if left out.
        by_tag: Option<bool>,
    }
}

/// The `regression` key of a suite or a metric.
#[derive(Debug, Clone)]
pub(crate) enum Regression {
    Off,
    On(Box<PolicyKeys>),
}

impl Regression {
    /// What [`Setting::schema`] refers to, since every metric has the key.
    #[cfg(any(test, feature = "cli"))]
    pub fn definition() -> Schema {
        schema!({"anyOf": [{"enum": ["off", false]}, PolicyKeys::schema()]})
    }
}

impl Setting for Regression {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.as_str() {
            // A YAML 1.1 tool rewrites `off` as `false`.
            Some("off" | "false") => return Ok(Self::Off),
            Some(_) => {
                Err(node.mismatch("settings or `off`").help("write it like `{margin: 0.03}`"))?
            }
            None => {}
        }
        let (keys, mut problems) = (PolicyKeys::read(node)?, Problems::default());
        let mut refuse = |place, message: &str, help: &str| {
            problems.push(Problem::at(place, message).help(help))
        };
        let is_usable = |Share(share)| share > 0.5 && Fixed::from(share) < Fixed::ONE;
        if let Some(given) = keys.confidence.as_ref().filter(|it| !is_usable(it.value)) {
            refuse(&given.place, "`confidence` must be above 0.5 and below 1", "0.95 is usual");
        }
        if let Some(given) = keys.rounds.as_ref().filter(|it| it.value.0 < 100) {
            refuse(&given.place, "`rounds` must be at least 100", "10000 is usual");
        }
        if let Some(given) =
            keys.false_alarms.as_ref().filter(|it| !(0.0001..=0.5).contains(&it.value.0))
        {
            refuse(&given.place, "`false_alarms` must be from 0.0001 to 0.5", "0.02 is usual");
        }
        problems.or(Self::On(Box::new(keys)))
    }

    fn schema() -> Schema {
        schema!({"$ref": "#/$defs/regression"})
    }
}
