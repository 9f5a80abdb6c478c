//! What a run of mutants reads from a suite's settings once it is loaded.

use super::Suite;
use super::assertions::{Store, attach_early};
use super::metrics::{Builder, MetricList, UnknownMetrics};
use crate::case::{Assertion, Case};
use crate::document::{Node, yaml};
use crate::metric::ReadingOptions;
use crate::setting::Section;

impl Suite {
    /// The names of the tools that its target offers to a model.
    pub fn declared_tools(&self) -> impl Iterator<Item = &str> {
        let target = self.settings.get("target").into_iter().flat_map(Node::children);
        let tools = target.filter_map(|settings| settings.get("tools")).flat_map(Node::items);
        tools.filter_map(|tool| tool.get("function").unwrap_or(tool).text_at("name"))
    }

    /// Returns a function that loads an item as if it stood under a case's `assert`. That gives `None`
    /// for an item with a fault, a warning or a placeholder.
    pub fn assertion_loader(&self) -> impl Fn(&str, &Case) -> Option<Assertion> + Sync {
        let defaults = ReadingOptions::read_keys(&self.settings).unwrap_or_default();
        let (list, store, folder) = (MetricList(Vec::new()), Store::default(), self.found.folder());
        move |item, case| {
            let builder = Builder {
                list: &list,
                own: None,
                defaults: &defaults,
                regression: None,
                folder: folder.into(),
                repeats: 1,
                is_auto: false,
                suite: &self.settings,
                unknown: UnknownMetrics::Refused,
                asserted: &[],
            };
            let items = yaml::parse(&format!("- {item}"), &case.place).ok()?;
            let mut case = case.clone();
            attach_early(&builder, &store, &items, &mut case).then_some(())?;
            case.assertions().first().cloned()
        }
    }
}
