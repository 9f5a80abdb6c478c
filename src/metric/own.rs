//! A metric that a user registers in Rust.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::{Metric, Score};
use crate::case::{Case, Reply, Sample};

/// What a metric of your own may return: a number from 0 to 1, a `bool`, or a `Result` of either.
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
pub trait IntoScore {
    /// The score, or why there is none.
    ///
    /// ```
    /// use evalgate::IntoScore;
    ///
    /// assert_eq!(true.into_score(), Ok(1.0));
    /// ```
    fn into_score(self) -> Result<f64, String>;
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
        self.map_err(|error| format!("{error:#}"))?.into_score()
    }
}

pub(crate) type OwnMetrics = BTreeMap<String, OwnMetric>;

type Scoring = dyn Fn(&Sample<'_>) -> Result<f64, String> + Send + Sync;

#[derive(Clone)]
pub(crate) struct OwnMetric {
    signature: String,
    /// False for [`Self::unknown`], whose `signature` stops before the version.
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
        let scoring = Arc::new(move |sample: &Sample<'_>| score(sample).into_score());
        let signature = format!("own {name} version={version}");
        Self { signature, has_version: true, scoring, is_binary: false }
    }

    /// A placeholder for a metric that only a harness can run, and whose version is unknown.
    pub fn unknown(name: &str) -> Self {
        let refuse = |_: &Sample<'_>| Err::<f64, _>("only `cargo test` can run it");
        Self { has_version: false, ..Self::new(name, "", refuse) }
    }

    /// The same metric, but any score other than 0 or 1 makes the case an error.
    pub fn binary(self) -> Self {
        Self { is_binary: true, ..self }
    }
}

impl Metric for OwnMetric {
    fn signature(&self) -> String {
        self.signature.clone()
    }

    fn is_users(&self) -> bool {
        true
    }

    fn may_have_signature(&self, stored: &str) -> bool {
        if self.has_version {
            stored == self.signature
        } else {
            stored.starts_with(&self.signature)
        }
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let sample = Sample::new(case, reply);
        let score = (self.scoring)(&sample);
        if let Some(lack) = sample.lacking() {
            return Err(lack.into());
        }
        match score? {
            score if score == 0.0 || score == 1.0 => Ok(Score::new(score)),
            score if self.is_binary => {
                Err(format!("it returned {score}, and a pass must be 0 or 1"))
            }
            score if (0.0..1.0).contains(&score) => Ok(Score::new(score)),
            score => Err(format!("it returned {score}, not a number from 0 to 1")),
        }
    }

    fn is_binary(&self) -> bool {
        self.is_binary
    }
}
