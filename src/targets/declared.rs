//! Builds a target from its entry in a suite.

#[cfg(feature = "cli")]
use std::collections::BTreeMap;

use super::{Built, FAMILIES, Kind, Setup};
use crate::document::{Node, json};
use crate::error::{Place, Problem, Problems, listed};
use crate::setting::{Schema, Setting, schema};

/// A target as a suite writes it: `{kind: settings}`.
#[derive(Debug, Clone)]
pub(crate) struct DeclaredTarget(Node);

impl DeclaredTarget {
    pub fn build(&self, setup: &Setup<'_>) -> Built {
        let names = || kinds().map(|kind| kind.name);
        let [entry] = self.0.entries() else {
            let help = format!("write `{{kind: settings}}`, with one of {}", listed(names()));
            return Err(self.0.mismatch("one kind of target with its settings").help(help).into());
        };
        let Some(kind) = kinds().find(|kind| kind.name == entry.key) else {
            let unknown =
                Problem::at(&entry.place, format!("unknown kind of target `{}`", entry.key));
            return Err(unknown.suggest(&entry.key, names()).into());
        };
        (kind.build)(&entry.clone().placed_at_key().node, setup)
    }

    /// The kind's name as typed. Empty if there is none, which [`Self::build`] reports.
    pub fn kind(&self) -> &str {
        self.0.entries().first().map_or("", |entry| &entry.key)
    }

    /// The same for two targets with the same settings, in any order.
    pub fn settings(&self) -> String {
        let mut node = self.0.clone();
        node.sort_keys();
        json::write(&node)
    }

    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The schema of a target. Targets nest, so [`Setting::schema`] is a `$ref` to this.
    #[cfg(feature = "cli")]
    pub fn definition() -> Schema {
        let described = |kind: &Kind| {
            let mut settings = (kind.schema)();
            settings["description"] = kind.about.into();
            (kind.name, settings)
        };
        let properties: BTreeMap<_, _> = kinds().map(described).collect();
        schema!({"type": "object", "properties": properties, "additionalProperties": false, "minProperties": 1, "maxProperties": 1})
    }
}

impl Setting for DeclaredTarget {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self(node.clone()))
    }

    fn schema() -> Schema {
        schema!({"$ref": "#/$defs/target"})
    }
}

pub(super) fn kinds() -> impl Iterator<Item = &'static Kind> {
    FAMILIES.iter().copied().flatten()
}
