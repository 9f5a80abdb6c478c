//! The scripts through which a suite runs a config's providers and assertions as they are.

use std::path::Path;

use super::config::{Config, extension};
use super::omissions::{Omissions, Why};
use super::secrets::{refuse_key, variable_for, without_secrets};
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::Node;
use crate::error::portable;

/// A script that is written beside the suite. promptfoo and evalgate call programs differently.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Adapter {
    Python,
    Node,
}

impl Adapter {
    /// Its name and its text.
    pub fn file(self) -> (&'static str, &'static str) {
        match self {
            Self::Python => ("promptfoo_adapter.py", include_str!("adapters/promptfoo_adapter.py")),
            Self::Node => ("promptfoo_adapter.mjs", include_str!("adapters/promptfoo_adapter.mjs")),
        }
    }

    /// The adapter of a provider that is a program, and the program as the adapter takes it.
    pub fn of(id: &str) -> Option<(Self, &str)> {
        let path = id.strip_prefix("file://").or_else(|| id.strip_prefix("python:")).unwrap_or(id);
        match &*extension(Path::new(path.split(':').next()?)) {
            _ if id == "echo" || id.starts_with("exec:") => Some((Self::Node, id)),
            "py" => Some((Self::Python, path)),
            "js" | "cjs" | "mjs" => Some((Self::Node, path)),
            _ => None,
        }
    }

    /// `role` is `provider`, or the type of an assertion.
    pub fn argv(
        self,
        role: &str,
        value: &str,
        options: Map,
        config: &Config,
    ) -> Result<Vec<String>, Why> {
        refuse_key(value)?;
        let folder = Some(portable(&config.from_suite)).filter(|it| !it.is_empty());
        let options = Yaml::from(options.with("folder", folder.unwrap_or(".".into()))).json();
        let interpreter = if self == Self::Python { "python3" } else { "node" };
        Ok([interpreter, self.file().0, role, value, &options].map(String::from).into())
    }
}

/// A provider's `config`, with a variable for each key in it.
pub(super) fn settings(typed: &Node, omissions: &mut Omissions) -> Yaml {
    let settings = without_secrets(typed, &mut |name, secret| {
        let key = secret.as_str().unwrap_or_default();
        let variable = omissions.name_for(&variable_for(name), key);
        omissions.key(&secret.place, &variable);
        format!("{{{{env.{variable}}}}}")
    });
    settings.entries().iter().map(|it| (&it.key, Yaml::from(&it.node))).collect::<Map>().into()
}
