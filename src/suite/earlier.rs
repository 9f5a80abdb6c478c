//! A suite's gate as another commit has it, so that a branch is judged by the rules that it found.

use super::metrics::MetricList;
use super::{Limits, SnapshotRule, Suite};
use crate::document::Node;
use crate::gate::{Policy, Regression};
use crate::setting::Setting;
use crate::stats::Fixed;

/// The other commit's file. Its datasets and targets are not needed, so it is never loaded whole,
/// and a setting that does not read counts as left out.
pub(crate) struct EarlierGate(pub Node);

fn read<T: Setting>(map: &Node, key: &str) -> Option<T> {
    T::read(map.get(key)?).ok()
}

fn is_off(regression: &Option<Regression>) -> bool {
    matches!(regression, Some(Regression::Off))
}

impl EarlierGate {
    pub fn is_live(&self) -> bool {
        read(&self.0, "live").unwrap_or(false)
    }

    pub fn has_regression(&self) -> bool {
        !is_off(&read(&self.0, "regression"))
    }

    /// Gives `suite` this gate's `regression` and `snapshot` settings. Returns each way in which its
    /// own were looser, thresholds included.
    pub fn impose_on(&self, suite: &mut Suite) -> Vec<String> {
        let mut loosened = Vec::new();
        let of_suite: Option<Regression> = read(&self.0, "regression");
        if !is_off(&of_suite) {
            let rule = read(&self.0, "snapshot").unwrap_or(SnapshotRule::Gate);
            match suite.snapshot.replace(rule) {
                None => loosened.push("`regression` is off".into()),
                Some(SnapshotRule::Gate) if rule == SnapshotRule::Exact => {
                    loosened.push("`snapshot` is no longer `exact`".into())
                }
                Some(_) => {}
            }
        }
        let max_errors = self.0.get("run").and_then(|run| read(run, "max_errors")).unwrap_or(0);
        if suite.run.max_errors > max_errors {
            loosened
                .push(format!("`max_errors` went from {max_errors} to {}", suite.run.max_errors));
        }
        loosened.extend((suite.live && !self.is_live()).then(|| "the suite became `live`".into()));
        loosened.extend(
            (suite.rival.is_none() && self.0.get("beat").is_some())
                .then(|| "`beat` is gone".into()),
        );

        let is_all_off = loosened.iter().any(|way| way == "`regression` is off");
        for entry in read(&self.0, "metrics").map_or_else(Vec::new, |MetricList(entries)| entries) {
            let mut ways = Vec::new();
            let number = |key: &str| read::<f64>(&entry.node, key).map(Fixed::from);
            let lone = f64::read(&entry.node).ok().map(Fixed::from);
            if let Some(declared) =
                suite.metrics.iter_mut().find(|declared| declared.name == entry.key)
            {
                ways.extend(wider(
                    declared.limits,
                    Limits { min: number("min").or(lone), max: number("max") },
                ));
                let of_metric = read(&entry.node, "regression");
                if !is_off(&of_suite) && !is_off(&of_metric) {
                    let policy = Policy::default().with(of_suite.as_ref()).with(of_metric.as_ref());
                    ways.extend(
                        (!declared.is_gated && !is_all_off).then(|| "`regression` is off".into()),
                    );
                    ways.extend(
                        declared
                            .policy
                            .looser_than(&policy)
                            .into_iter()
                            .filter(|_| declared.is_gated),
                    );
                    (declared.policy, declared.is_gated) = (policy, true);
                }
            } else if let Some(declared) =
                suite.gauges.iter().find(|declared| declared.name == entry.key)
            {
                ways.extend(wider(
                    declared.limits,
                    Limits { min: None, max: number("max").or(lone) },
                ));
            } else {
                ways.push("it is gone".into());
            }
            loosened.extend(ways.into_iter().map(|way| format!("{}: {way}", entry.key)));
        }
        loosened
    }
}

fn wider(now: Limits, before: Limits) -> impl Iterator<Item = String> {
    let moved = |key: &str, before: Fixed, now: Option<Fixed>| match now {
        Some(now) => format!("`{key}` went from {before} to {now}"),
        None => format!("`{key}` of {before} is gone"),
    };
    let min = before
        .min
        .filter(|&min| now.min.is_none_or(|now| now < min))
        .map(|min| moved("min", min, now.min));
    let max = before
        .max
        .filter(|&max| now.max.is_none_or(|now| now > max))
        .map(|max| moved("max", max, now.max));
    min.into_iter().chain(max)
}
