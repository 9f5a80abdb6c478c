//! From the entries under `metrics` to metrics and gauges.

use std::sync::Arc;

use super::filled;
use super::keys::{BudgetKeys, Range, ScoreKeys, SharedKeys};
use super::list::{MetricList, check_shorthand, with_threshold_as};
use super::names::{Named, Names, Resolved, UnknownMetrics};
use crate::disk::SuiteFolder;
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems};
use crate::gate::{Limits, Policy, Regression};
use crate::metric::{
    ASSERTIONS, AssertedMetric, Built, Declaration, GaugeKind, OwnMetric, OwnMetrics,
    ReadingOptions, Shared, Site,
};
use crate::setting::{Located, Section, Share, check_keys, has_required_keys};
use crate::stats::Fixed;
use crate::suite::placeholders::has_marks;
use crate::suite::reasoning::refuse_unseen_mark;
use crate::suite::{SuiteGauge, SuiteMetric};

/// What metrics are built from, beside their own options.
pub(in crate::suite) struct Builder<'a> {
    pub list: &'a MetricList,
    pub own: Option<&'a OwnMetrics>,
    pub defaults: &'a ReadingOptions,
    pub regression: Option<&'a Regression>,
    pub folder: SuiteFolder<'a>,
    pub repeats: usize,
    pub is_auto: bool,
    pub suite: &'a Node,
    pub unknown: UnknownMetrics,
    /// The metrics that the suite's assertions name.
    pub asserted: &'a [Arc<AssertedMetric>],
}

#[derive(Default)]
pub(in crate::suite) struct Declared {
    pub metrics: Vec<SuiteMetric>,
    pub gauges: Vec<SuiteGauge>,
    pub warnings: Vec<Problem>,
}

impl Builder<'_> {
    /// The metrics that are sound, with the faults of the others added to `problems`.
    pub fn build_all(&self, problems: &mut Problems) -> Declared {
        let mut declared = Declared::default();
        for entry in &self.list.0 {
            let added = self.names().resolve(entry).and_then(|named| {
                declared.warnings.extend(named.warning.clone());
                match named.resolved {
                    Resolved::Gauge(kind) => {
                        gauge(entry, kind).map(|gauge| declared.gauges.push(gauge))
                    }
                    _ => self.metric(entry, named).map(|metric| declared.metrics.push(metric)),
                }
            });
            problems.keep(added);
        }
        declared
    }

    pub fn names(&self) -> Names<'_> {
        Names { own: self.own, unknown: self.unknown }
    }

    fn lists_assertions(&self) -> bool {
        let mut listed = self.list.0.iter().filter_map(|entry| self.names().resolve(entry).ok());
        listed.any(|named| named.resolved.kind() == ASSERTIONS)
    }

    /// Whether a listed metric reads assertions, or none is listed and only they can be meant.
    pub fn needs_assertions(&self) -> bool {
        let decides = |entry: &Entry| entry.node.text_at("of") == Some(ASSERTIONS);
        let is_ours = !self.own.is_some_and(|own| own.contains_key(ASSERTIONS))
            && self.list.0.iter().all(|entry| entry.key != ASSERTIONS);
        self.list.0.is_empty()
            || self.lists_assertions()
            || (is_ours && self.list.0.iter().any(decides))
    }

    /// The list, with `assertions: 1` unless it has that metric, for a suite whose first assertion
    /// is at `place`.
    pub fn list_with_assertions(&self, place: &Place) -> Result<MetricList, Problem> {
        let mut entries = self.list.0.clone();
        if self.lists_assertions() {
            return Ok(MetricList(entries));
        } else if entries.iter().any(|entry| entry.key == ASSERTIONS)
            || self.own.is_some_and(|own| own.contains_key(ASSERTIONS))
        {
            let message = "another metric is called `assertions`, so nothing would check these";
            return Err(Problem::at(place, message).help("give that metric another name"));
        }
        entries.push(Entry::new(ASSERTIONS, Node::text("1", place.clone())));
        Ok(MetricList(entries))
    }

    /// The metric that an assertion names, with its `options`.
    pub fn asserted(&self, named: &Named, options: &Node, shared: &Shared) -> Built {
        refuse_unseen_mark(options, self.suite)?;
        self.construct(Site::Assertion(shared), named, options, &|name| self.decider(name))
    }

    fn metric(&self, entry: &Entry, named: Named) -> Result<SuiteMetric, Problems> {
        check_shorthand(entry, named.resolved.options())?;
        let range = Range::of(named.resolved.kind());
        let options = with_threshold_as(range.threshold_key(), entry)?;
        let mut problems = Problems::default();
        problems.keep(check_keys(&options, &range.keys_with(named.resolved.options())));
        if !problems.is_empty() && !has_required_keys(&options, named.resolved.options()) {
            return Err(problems);
        }
        let shared = problems.keep(SharedKeys::read_keys(&options));
        let limits = problems.keep(range.read_limits(&options));
        let keys = problems.keep(ScoreKeys::read_keys(&options));
        let site = Site::Metrics { asserted: self.asserted };
        let metric = match self.construct(site, &named, &options, &|name| self.decider(name)) {
            Err(_) if self.unknown == UnknownMetrics::Kept => {
                Some(Box::new(OwnMetric::unknown(&entry.key)) as _)
            }
            built => problems.keep(built),
        };
        let (Some(shared), Some(limits), Some(keys), Some(metric)) = (shared, limits, keys, metric)
        else {
            return Err(problems);
        };

        let fixed = |Share(share)| Fixed::from(share);
        let regression = keys.regression.as_ref().map(|given| &given.value);
        let is_off = |regression| matches!(regression, Some(&Regression::Off));
        if let Some(given) =
            keys.regression.as_ref().filter(|_| is_off(self.regression) && !is_off(regression))
        {
            let message = "these settings do nothing, as the suite has `regression: off`";
            let help =
                "remove the suite's `regression: off`, and set it on the other metrics instead";
            problems.push(Problem::at(&given.place, message).help(help));
        }
        let takes_labels = metric.role().takes_labels() || named.resolved.kind() == ASSERTIONS;
        if let Some(given) = keys.min_agreement.as_ref().filter(|_| !takes_labels) {
            let message = format!(
                "`{}` does not compare an output with an expected answer, so it cannot be calibrated",
                entry.key
            );
            problems.push(Problem::at(&given.place, message).help("remove `min_agreement`"));
        }
        problems.or(SuiteMetric {
            name: entry.key.clone(),
            kind: named.resolved.kind().into(),
            k: named.k,
            metric,
            limits,
            is_implied: false,
            tags: shared.tags.0,
            policy: Policy::default().with(self.regression).with(regression),
            is_gated: !is_off(self.regression) && !is_off(regression),
            max_fooled: keys.max_fooled.map_or(Fixed::ZERO, |given| fixed(given.value)),
            min_agreement: keys.min_agreement.map(|given| fixed(given.value)),
            covers: Vec::new(),
            place: entry.place.clone(),
        })
    }

    fn construct(
        &self,
        site: Site<'_>,
        named: &Named,
        node: &Node,
        build_named: &dyn Fn(&Located<String>) -> Built,
    ) -> Built {
        let Self { defaults, folder, repeats, is_auto, suite, .. } = *self;
        match &named.resolved {
            Resolved::BuiltIn(kind) => {
                let declaration = Declaration {
                    node,
                    k: named.k,
                    defaults,
                    folder,
                    repeats,
                    is_auto,
                    suite,
                    build_named,
                    site,
                };
                // An assertion has been filled, so what looks like a placeholder is a case's own text.
                match !declaration.is_assertion() && has_marks(node) {
                    true => filled::build(kind, &declaration),
                    false => (kind.build)(&declaration),
                }
            }
            Resolved::Own(own) => Ok(Box::new(own.clone())),
            Resolved::Gauge(kind) => Err(not_a_decider(kind.name, node)),
        }
    }

    /// The metric that another one's option names.
    fn decider(&self, name: &Located<String>) -> Built {
        let bare = Entry::new(&name.value, Node::null(&name.place));
        let entry = self.list.0.iter().find(|entry| entry.key == name.value).unwrap_or(&bare);
        let site = Site::Metrics { asserted: self.asserted };
        let refuse = |_: &Located<String>| Err(not_a_decider(&name.value, &bare.node));
        match self.names().resolve(entry)? {
            Named { resolved: Resolved::Own(own), .. } => Ok(Box::new(own.binary())),
            named => self.construct(site, &named, &entry.node, &refuse),
        }
    }
}

fn not_a_decider(name: &str, at: &Node) -> Problems {
    Problem::at(&at.place, format!("`{name}` cannot decide a pass"))
        .help("name a metric that gives each try a 0 or a 1")
        .into()
}

fn gauge(entry: &Entry, kind: &GaugeKind) -> Result<SuiteGauge, Problems> {
    let options = with_threshold_as("max", entry)?;
    check_keys(&options, &[SharedKeys::KEYS, BudgetKeys::KEYS, kind.options])?;
    Ok(SuiteGauge {
        name: entry.key.clone(),
        gauge: (kind.build)(&options)?,
        limits: Limits {
            min: None,
            max: BudgetKeys::read_keys(&options)?.max.map(|max| max.0.into()),
        },
        tags: SharedKeys::read_keys(&options)?.tags.0,
        place: entry.place.clone(),
    })
}
