//! A metric as the registry knows it: a name, its options, and how to build it.

use std::any::Any;
use std::fmt::Display;
use std::sync::{Arc, OnceLock};

use super::{Metric, ReadingOptions};
use crate::case::Resources;
use crate::disk::SuiteFolder;
use crate::document::Node;
use crate::error::Problems;
use crate::setting::{Key, Located, Section};

pub(crate) struct Kind {
    pub name: &'static str,
    /// One sentence for the JSON Schema, which editors show.
    pub about: &'static str,
    pub cutoff: Cutoff,
    /// Its own options. The loader reads those that every metric has (`min`, `tags`, …).
    pub options: &'static [&'static [Key]],
    pub build: fn(&Declaration<'_>) -> Built,
}

/// Lists a family of metrics, each as `metric name => [keys of its options], build;`. A name that
/// takes `@k` is followed by its [`Cutoff`]. The doc comment is the metric's text in the schema.
macro_rules! kinds {
    ($(
        $(#[doc = $about:literal])+
        metric $name:expr $(, $cutoff:ident)? => $options:expr, $build:expr;
    )+) => {
        &[$($crate::metric::Kind {
            name: $name,
            about: concat!($($about),+).trim_ascii(),
            cutoff: $crate::metric::kinds!(@cutoff $($cutoff)?),
            options: &$options,
            build: $build,
        }),+]
    };
    (@cutoff) => { $crate::metric::Cutoff::Never };
    (@cutoff $cutoff:ident) => { $crate::metric::Cutoff::$cutoff };
}
pub(crate) use kinds;

/// A name and its k: `recall@5` is `recall`, and `pass^5` is `pass^`.
pub(crate) fn split_cutoff(name: &str) -> (&str, Option<&str>) {
    match (name.strip_prefix(PASS_ALL), name.split_once('@')) {
        (Some(k), _) => (PASS_ALL, Some(k).filter(|k| !k.is_empty())),
        (None, Some((name, k))) => (name, Some(k)),
        (None, None) => (name, None),
    }
}

/// The inverse of [`split_cutoff`].
pub(crate) fn with_cutoff(name: &str, k: impl Display) -> String {
    if name == PASS_ALL { format!("{name}{k}") } else { format!("{name}@{k}") }
}

/// The one name whose k follows no `@`.
pub(super) const PASS_ALL: &str = "pass^";

pub(crate) type Built = Result<Box<dyn Metric>, Problems>;

/// Whether the name takes `@k`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cutoff {
    Never,
    Optional,
    Required,
}

/// One entry under `metrics` or `assert`, whose keys and `@k` the loader has checked.
pub(crate) struct Declaration<'a> {
    /// The metric's options: a map, or null. Its position is that of the metric's name.
    pub node: &'a Node,
    /// The `@k`, which is at least 1.
    pub k: Option<usize>,
    /// The suite's `normalise`, `numbers` and `extract`.
    pub defaults: &'a ReadingOptions,
    pub folder: SuiteFolder<'a>,
    /// The most replies that a case gets.
    pub repeats: usize,
    pub is_auto: bool,
    /// The suite's root node, for a metric that reads the keys `judge` and `run`.
    pub suite: &'a Node,
    /// Builds another metric, as the suite declares it or else with its defaults.
    pub build_named: &'a dyn Fn(&Located<String>) -> Built,
    pub site: Site<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Site<'a> {
    /// It is listed under `metrics`. `asserted` holds the metrics that the suite's assertions name.
    Metrics {
        asserted: &'a [Arc<AssertedMetric>],
    },
    Assertion(&'a Shared),
}

/// What all the assertions of a suite share, since there may be thousands of them.
#[derive(Default)]
pub(crate) struct Shared {
    /// The judge's type is defined in `scorer`, which this module may not use.
    pub judge: OnceLock<Arc<dyn Any + Send + Sync>>,
}

/// A metric that assertions name. It starts when it is first needed, since a run may also meet
/// the assertions of another commit.
pub(crate) struct AssertedMetric {
    pub metric: Box<dyn Metric>,
    started: OnceLock<Result<(), Box<Problems>>>,
}

impl AssertedMetric {
    pub fn new(metric: Box<dyn Metric>) -> Self {
        Self { metric, started: OnceLock::new() }
    }

    pub fn started(&self, resources: &Resources) -> Result<&dyn Metric, Problems> {
        match self.started.get_or_init(|| self.metric.start(resources).map_err(Box::new)) {
            Ok(()) => Ok(self.metric.as_ref()),
            Err(problems) => Err(Problems::clone(problems)),
        }
    }
}

impl Declaration<'_> {
    pub fn is_assertion(&self) -> bool {
        matches!(self.site, Site::Assertion(_))
    }

    pub fn options<S: Section>(&self) -> Result<S, Problems> {
        S::read_keys(self.node)
    }

    /// The `@k`, or no limit if the name has none.
    pub fn depth(&self) -> usize {
        self.k.unwrap_or(usize::MAX)
    }
}
