//! `assertions`: whether a case's own assertions hold.
//!
//! It takes them from the case that it is given, which under `--against` may be the ref's.

use std::sync::{Arc, OnceLock};

use super::note::{Missed, Note};
use super::{
    Admission, AssertedMetric, Built, Declaration, Kind, Metric, Pooling, Properties, Role,
    Scheduling, Score, Site, Unscorable, kinds,
};
use crate::case::{Assertion, Case, CaseField, Finding, Part, Reply, Resources, Tally};
use crate::error::{Problem, Problems};
use crate::setting::{Section, choice, section};

pub(crate) const ASSERTIONS: &str = "assertions";

pub(super) const KINDS: &[Kind] = kinds! {
    /// Whether every assertion under a case's `assert` holds.
    metric ASSERTIONS => [Options::KEYS], build;
};

section! {
    struct Options {
        /// `all` (the default): the share of the cases whose assertions all hold. `each`: the share
        /// of the assertions that hold.
        measure: Measure = Measure::All,
    }
}

choice! {
    enum Measure {
        All = "all",
        Each = "each",
    }
}

struct Assertions {
    measure: Measure,
    /// The metrics that the suite's assertions name and that call out. They start before the target.
    calling: Vec<Arc<AssertedMetric>>,
    is_users: bool,
    warning_without_contexts: Option<Problem>,
    scheduling: Scheduling,
    /// The first asserted metric that reads the output, or else the first.
    leading: Option<Arc<AssertedMetric>>,
    resources: OnceLock<Resources>,
}

fn build(declaration: &Declaration<'_>) -> Built {
    let Site::Metrics { asserted } = declaration.site else {
        let message = "`assertions` is the metric of all assertions, so it cannot be one of them";
        let help = "list it under `metrics`";
        return Err(Problem::at(&declaration.node.place, message).help(help).into());
    };
    let at_once = |asserted: &Arc<AssertedMetric>| match asserted.metric.scheduling() {
        Scheduling::Pure => None,
        Scheduling::Calls { at_once } => Some(at_once),
        Scheduling::Batches => Some(1),
    };
    let calling: Vec<_> = asserted.iter().filter(|it| at_once(it).is_some()).cloned().collect();
    let slowest = calling.iter().filter_map(at_once).min();
    let reads_output = |it: &&Arc<AssertedMetric>| it.metric.role().part() == Part::Output;
    Ok(Box::new(Assertions {
        measure: declaration.options::<Options>()?.measure,
        calling,
        is_users: asserted.iter().any(|it| it.metric.is_users()),
        warning_without_contexts: asserted
            .iter()
            .find_map(|it| it.metric.properties().warning_without_contexts.cloned()),
        scheduling: slowest.map_or(Scheduling::Pure, |at_once| Scheduling::Calls { at_once }),
        leading: asserted.iter().find(reads_output).or(asserted.first()).cloned(),
        resources: OnceLock::new(),
    }))
}

impl Assertions {
    /// The tally has a named part for each assertion, so that a later run knows which ones held.
    fn tally(&self, case: &Case, holds: &[bool]) -> Tally {
        let held = holds.iter().filter(|&&holds| holds).count();
        let tally = match self.measure {
            Measure::All => Tally::score(held == holds.len()),
            Measure::Each => Tally::counts([held as f64, holds.len() as f64]),
        };
        let part = |(it, &holds): (&Assertion, &bool)| {
            (Box::<str>::from(it.condition.name()), Tally::score(holds))
        };
        tally.with_named(case.assertions().iter().zip(holds).map(part).collect())
    }
}

impl Metric for Assertions {
    fn signature(&self) -> String {
        format!("{ASSERTIONS} v1 measure={}", self.measure)
    }

    fn properties(&self) -> Properties<'_> {
        Properties {
            role: Role::Reads(
                self.leading.as_ref().map_or(Part::Output, |it| it.metric.role().part()),
            ),
            scheduling: self.scheduling,
            pooling: if self.measure == Measure::All { Pooling::Mean } else { Pooling::Share },
            is_binary: self.measure == Measure::All,
            is_users: self.is_users,
            judge_url: self.calling.iter().find_map(|it| it.metric.properties().judge_url),
            warning_without_contexts: self.warning_without_contexts.as_ref(),
            ..Properties::ANSWER
        }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        Ok(if case.assertions().is_empty() { Admission::LeftOut } else { Admission::Scored })
    }

    fn reads(&self, case: &Case, field: CaseField) -> bool {
        case.assertions().iter().any(|it| it.condition.reads(case, field))
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let resources = self.resources.get().ok_or("the metric has not been started")?;
        if case.assertions().is_empty() {
            return Err(Unscorable::lacks("assert").into());
        }
        let (mut verdicts, mut missed) = (Vec::new(), Vec::new());
        for (position, Assertion { condition, place }) in case.assertions().iter().enumerate() {
            let Finding { holds, reason, wrong_calls } = (condition
                .examine(case, reply, resources))
            .map_err(|why| format!("`{}` ({place}): {why}", condition.text()))?;
            verdicts.push(holds);
            if !holds {
                let label = format!("`{}` ({place})", condition.text());
                let reason = reason.map(|it| it.replace(['\n', '\r'], " "));
                missed.push(Missed { position, label, reason, wrong_calls });
            }
        }
        let note = (!missed.is_empty()).then(|| Note::Assertions(missed.into()));
        Ok(Score { note, ..self.tally(case, &verdicts).into() })
    }

    fn start(&self, resources: &Resources) -> Result<(), Problems> {
        self.resources.get_or_init(|| resources.clone());
        self.calling.iter().try_for_each(|asserted| asserted.started(resources).map(drop))
    }

    fn judge_calls(&self, case: &Case) -> usize {
        case.assertions().iter().map(|it| it.condition.judge_calls(case)).sum()
    }

    fn checker_files(&self) -> Vec<String> {
        self.calling.iter().flat_map(|asserted| asserted.metric.checker_files()).collect()
    }

    fn worst(&self, case: &Case) -> Tally {
        self.tally(case, &vec![false; case.assertions().len().max(1)])
    }
}
