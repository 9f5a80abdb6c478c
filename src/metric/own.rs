//! A metric that a user registers in Rust.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::excerpt::shortened;
use super::{Metric, Note, Properties};
use crate::case::{Case, Error, Reply, Sample};

/// A score with the reason for it, which failures and reports show beside the case.
///
/// ```
/// use evalgate::Score;
///
/// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
///     match sample.output().split_whitespace().count() {
///         ..=20 => Score::new(1),
///         words => Score::new(0.5).because(format!("it has {words} words")),
///     }
/// });
/// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone, PartialEq)]
#[must_use]
pub struct Score {
    value: f64,
    reason: Option<String>,
}

impl Score {
    /// A number from 0 to 1, or a `bool`.
    ///
    /// ```
    /// assert_eq!(evalgate::Score::new(true), evalgate::Score::new(1.0));
    /// ```
    pub fn new(value: impl Into<f64>) -> Self {
        Self { value: value.into(), reason: None }
    }

    /// Sets the reason. A baseline does not keep it, so it may be reworded freely.
    ///
    /// ```
    /// let score = evalgate::Score::new(0.5).because("no greeting");
    /// ```
    pub fn because(self, reason: impl Display) -> Self {
        Self { reason: Some(reason.to_string()), ..self }
    }
}

/// What a metric of your own may return: a number from 0 to 1, a `bool`, a [`Score`], or a `Result`
/// of one of them.
///
/// An `Err`, a panic, NaN or a number out of range makes the case an error.
///
/// ```
/// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
///     sample.output().trim().parse::<i64>().map(|number| number % 2 == 0)
/// });
/// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[diagnostic::on_unimplemented(
    message = "a metric cannot return `{Self}`",
    label = "return an `f64` from 0 to 1, a `bool`, an `evalgate::Score`, or a `Result` of one of them",
    note = "to give a reason, return `evalgate::Score::new(0.5).because(\"…\")`"
)]
pub trait IntoScore {
    /// The score, or why there is none.
    ///
    /// ```
    /// use evalgate::IntoScore;
    ///
    /// assert_eq!(true.into_score(), Ok(1.0));
    /// ```
    fn into_score(self) -> Result<f64, String>;

    /// The same, with its reason if it has one.
    ///
    /// ```
    /// use evalgate::{IntoScore, Score};
    ///
    /// assert_eq!(true.into_score_with_reason(), Ok(Score::new(1)));
    /// ```
    fn into_score_with_reason(self) -> Result<Score, String>
    where
        Self: Sized,
    {
        self.into_score().map(Score::new)
    }
}

impl IntoScore for Score {
    fn into_score(self) -> Result<f64, String> {
        Ok(self.value)
    }

    fn into_score_with_reason(self) -> Result<Score, String> {
        Ok(self)
    }
}

impl IntoScore for f64 {
    fn into_score(self) -> Result<f64, String> {
        Ok(self)
    }
}

impl IntoScore for f32 {
    fn into_score(self) -> Result<f64, String> {
        Ok(self.into())
    }
}

impl IntoScore for bool {
    fn into_score(self) -> Result<f64, String> {
        Ok(self.into())
    }
}

impl<T: IntoScore, E: Display> IntoScore for Result<T, E> {
    fn into_score(self) -> Result<f64, String> {
        self.map_err(Error::from).into_score()
    }

    fn into_score_with_reason(self) -> Result<Score, String> {
        self.map_err(Error::from).into_score_with_reason()
    }
}

impl<T: IntoScore> IntoScore for Result<T, Error> {
    fn into_score(self) -> Result<f64, String> {
        self?.into_score()
    }

    fn into_score_with_reason(self) -> Result<Score, String> {
        self?.into_score_with_reason()
    }
}

pub(crate) type OwnMetrics = BTreeMap<String, OwnMetric>;

type Scoring = dyn Fn(&Sample<'_>) -> Result<Score, String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct OwnMetric {
    signature: String,
    /// False for [`Self::unknown`], whose `signature` stops before the version.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    has_version: bool,
    scoring: Arc<Scoring>,
    is_binary: bool,
}

impl OwnMetric {
    pub fn new<S: IntoScore>(
        name: &str,
        version: &str,
        score: impl Fn(&Sample<'_>) -> S + Send + Sync + 'static,
    ) -> Self {
        let scoring = Arc::new(move |sample: &Sample<'_>| score(sample).into_score_with_reason());
        let signature = format!("own {name} version={version}");
        Self { signature, has_version: true, scoring, is_binary: false }
    }

    /// A placeholder for a metric that only a harness can run, and whose version is unknown.
    pub fn unknown(name: &str) -> Self {
        let refuse = |_: &Sample<'_>| Err::<f64, _>("only `cargo test` can run it");
        Self { has_version: false, ..Self::new(name, "", refuse) }
    }

    /// Returns the same metric, but any score other than 0 or 1 makes the case an error.
    pub fn binary(self) -> Self {
        Self { is_binary: true, ..self }
    }
}

impl Metric for OwnMetric {
    fn signature(&self) -> String {
        self.signature.clone()
    }

    fn properties(&self) -> Properties<'_> {
        Properties { is_users: true, is_binary: self.is_binary, ..Properties::ANSWER }
    }

    #[cfg(feature = "cli")]
    fn may_have_signature(&self, stored: &str) -> bool {
        stored == self.signature || (!self.has_version && stored.starts_with(&self.signature))
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<super::Score, String> {
        const LONGEST_REASON: usize = 500;
        // `Sample::input` keeps a whole copy of the input in the case that it is given.
        let case = &case.clone();
        let sample = Sample::new(case, reply);
        let score = (self.scoring)(&sample);
        if let Some(lack) = sample.lacking() {
            return Err(lack.into());
        }
        let Score { value, reason } = score?;
        if self.is_binary && value != 0.0 && value != 1.0 {
            return Err(format!("it returned {value}, and a pass must be 0 or 1"));
        } else if !(0.0..=1.0).contains(&value) {
            return Err(format!("it returned {value}, not a number from 0 to 1"));
        }
        let note = reason.map(|reason| Note::Text(shortened(&reason, LONGEST_REASON)));
        Ok(super::Score { note, ..super::Score::new(value) })
    }
}
