//! The front end for `cargo test` and nextest.

mod arguments;
mod cargo_test;
mod case_filters;
mod check;
mod future;
mod nextest;
mod results;
mod session;

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use serde::Serialize;

use self::future::FutureReply;
use crate::case::{IntoReply, Request, Sample};
use crate::dataset::{Generator, Generators};
use crate::error::Problem;
use crate::metric::{IntoScore, OwnMetric, OwnMetrics};
use crate::suite::Registry;
use crate::targets::{Functions, caller};

/// Starts the [`Harness`] of the crate that it is written in.
///
/// ```
/// // tests/evals.rs, declared in Cargo.toml with `harness = false`
/// fn main() -> std::process::ExitCode {
///     evalgate::harness!()
///         .target("answer", |_request| "8080")
/// #       .suites("tests/fixtures/docs/target.yaml")
///         .run()
/// }
/// ```
#[macro_export]
macro_rules! harness {
    () => {
        $crate::Harness::for_crate(
            ::core::env!("CARGO_MANIFEST_DIR"),
            ::core::option_env!("CARGO_TARGET_TMPDIR"),
        )
    };
}

/// Turns a crate's suites into tests. Made by [`harness!`].
///
/// ```
/// let harness = evalgate::harness!()
///     .target("answer", |_request| "8080")
///     .metric("my_metric", 1, |sample| sample.output().len() < 80);
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").suites("tests/fixtures/docs/metric.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[must_use = "nothing is tested until `run` or `check` is called"]
#[non_exhaustive]
pub struct Harness {
    root: PathBuf,
    scratch: PathBuf,
    globs: Vec<String>,
    functions: Functions,
    metrics: OwnMetrics,
    generators: Generators,
    /// Mistakes in the set-up, reported when it is run.
    faults: Vec<Problem>,
}

impl Harness {
    #[doc(hidden)]
    pub fn for_crate(manifest_dir: &str, target_tmpdir: Option<&str>) -> Self {
        // Set at run time too, and then right for a test binary that was built elsewhere.
        let root = std::env::var_os("CARGO_MANIFEST_DIR")
            .map_or_else(|| manifest_dir.into(), PathBuf::from);
        // Cargo runs tests from the crate's root, so reports can give short paths.
        let is_here = root
            .canonicalize()
            .is_ok_and(|root| Path::new(".").canonicalize().is_ok_and(|here| here == root));
        Self {
            root: if is_here { PathBuf::new() } else { root },
            scratch: target_tmpdir
                .map_or_else(crate::run::user_cache, |folder| Path::new(folder).join("evalgate")),
            globs: Vec::new(),
            functions: Functions::new(),
            metrics: OwnMetrics::new(),
            generators: Generators::new(),
            faults: Vec::new(),
        }
    }

    /// Registers a system that suites name as `target: {function: <name>}`.
    ///
    /// `answer` runs on evalgate's own threads, several at once, so it may block on an async runtime.
    /// nextest runs `main` once a test, so keep costly set-up in a [`LazyLock`](std::sync::LazyLock).
    ///
    /// ```
    /// use std::sync::LazyLock;
    ///
    /// static INDEX: LazyLock<Vec<String>> = LazyLock::new(|| vec!["Port 8080.".into()]);
    ///
    /// let harness = evalgate::harness!()
    ///     .target("answer", |_request| evalgate::Reply::new("8080").with_contexts(INDEX.clone()));
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn target<R: IntoReply>(
        mut self,
        name: &str,
        answer: impl Fn(&Request) -> R + Send + Sync + 'static,
    ) -> Self {
        let was_registered = self.functions.insert(name.into(), caller(answer)).is_some();
        self.once(was_registered, "target", name)
    }

    /// Registers an async system that suites name as `target: {function: <name>}`. It needs the
    /// `tokio` feature.
    ///
    /// `answer` owns its [`Request`], and returns a future of anything that a [`target`](Self::target)
    /// may return. The future need not be `Send`. All calls share one multi-threaded runtime, which
    /// starts with the first of them.
    ///
    /// ```
    /// # #[cfg(feature = "tokio")] {
    /// async fn port_of(_question: String) -> std::io::Result<u16> {
    ///     Ok(tokio::spawn(async { 8080 }).await?)
    /// }
    ///
    /// let harness = evalgate::harness!().async_target("answer", |request| async move {
    ///     evalgate::Reply::json(&port_of(request.parse()?).await?)
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// # }
    /// ```
    pub fn async_target<F: FutureReply>(
        self,
        name: &str,
        answer: impl Fn(Request) -> F + Send + Sync + 'static,
    ) -> Self {
        self.target(name, move |request| F::wait(|| answer(request.clone())))
    }

    /// Registers cases that suites name as `dataset: {function: <name>}`.
    ///
    /// Each row is read like a line of a JSONL dataset, so its fields are `input`, `expected` and so
    /// on, or those that the suite's `columns` name. `rows` is called once in a process, also to list
    /// the tests, and must give the same rows every time.
    ///
    /// ```
    /// #[derive(serde::Serialize)]
    /// struct Sum {
    ///     input: u32,
    ///     expected: u32,
    /// }
    ///
    /// let harness = evalgate::harness!()
    ///     .cases("sums", || (0..50).map(|n| Sum { input: n, expected: n + n }))
    ///     .target("double", |request| request.parse().map(|n: u32| (2 * n).to_string()));
    /// # let exit = harness.suites("tests/fixtures/docs/generated.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn cases<I: IntoIterator<Item: Serialize>>(
        mut self,
        name: &str,
        rows: impl FnOnce() -> I + Send + 'static,
    ) -> Self {
        let was_registered = self.generators.insert(name.into(), Generator::new(rows)).is_some();
        self.once(was_registered, "dataset", name)
    }

    /// Registers a metric of your own, which scores from 0 to 1 with higher being better.
    ///
    /// `version` enters the metric's signature. Change it with the scoring, and baselines made by the
    /// old scoring are reported as not comparable.
    ///
    /// ```
    /// let harness = evalgate::harness!().metric("my_metric", 1, |sample| {
    ///     1.0 / sample.output().lines().count().max(1) as f64
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/metric.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn metric<S: IntoScore>(
        mut self,
        name: &str,
        version: impl Display,
        score: impl Fn(&Sample<'_>) -> S + Send + Sync + 'static,
    ) -> Self {
        let metric = OwnMetric::new(name, &version.to_string(), score);
        let was_registered = self.metrics.insert(name.into(), metric).is_some();
        self.once(was_registered, "metric", name)
    }

    /// Looks for suites with this glob, relative to the crate, and not in the usual places. Call it
    /// again to add another. A glob that matches nothing is a failure.
    ///
    /// ```
    /// let harness = evalgate::harness!().suites("evals/smoke/*.yaml").suites("evals/nightly/*.yaml");
    /// ```
    pub fn suites(mut self, glob: &str) -> Self {
        self.globs.push(glob.into());
        self
    }

    /// Records a fault if something `was_registered` under `name` already.
    fn once(mut self, was_registered: bool, what: &str, name: &str) -> Self {
        let twice = Problem::new(format!("the {what} `{name}` is registered twice"));
        self.faults.extend(was_registered.then(|| twice.help("give one of them another name")));
        self
    }

    fn registry(&self) -> Registry<'_> {
        let Self { functions, metrics, generators, .. } = self;
        Registry::Harness { functions, metrics, generators }
    }
}

impl fmt::Debug for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Harness");
        fields
            .field("suites", &self.globs)
            .field("targets", &self.functions.keys())
            .field("metrics", &self.metrics.keys())
            .field("cases", &self.generators.keys());
        fields.finish_non_exhaustive()
    }
}
