//! A provider that is a program, as a `command` target that calls it through an adapter.

use std::path::Path;

use super::config::{Config, extension};
use super::omissions::{Omissions, Why};
use super::provider::Provider;
use super::secrets::{scrubbed, variable_for, without_secrets};
use crate::dataset::promptfoo::yaml::Map;
use crate::document::json;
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
            Self::Python => {
                ("promptfoo_provider.py", include_str!("adapters/promptfoo_provider.py"))
            }
            Self::Node => {
                ("promptfoo_provider.mjs", include_str!("adapters/promptfoo_provider.mjs"))
            }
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
}

/// `prompt` has evalgate's placeholders, which the adapter fills.
pub(super) fn target(
    provider: &Provider,
    (adapter, program): (Adapter, &str),
    prompt: String,
    config: &Config,
    omissions: &mut Omissions,
) -> Result<Map, Why> {
    if scrubbed(program) != program {
        return Err(
            "its command line holds a key; have the program read it from the environment".into()
        );
    }
    let settings = without_secrets(&provider.settings, &mut |name, secret| {
        let key = secret.as_str().unwrap_or_default();
        format!("{{{{env.{}}}}}", omissions.variable(&secret.place, &variable_for(name), key))
    });
    let interpreter = match adapter {
        Adapter::Python => provider
            .settings
            .text_at("pythonExecutable")
            .filter(|it| !it.contains('/'))
            .unwrap_or("python3"),
        Adapter::Node => "node",
    };
    let folder =
        Some(portable(&config.from_suite)).filter(|it| !it.is_empty()).unwrap_or(".".into());
    let settings = if settings.entries().is_empty() { "{}".into() } else { json::write(&settings) };
    let argv = vec![interpreter, adapter.file().0, &folder, program, &settings, &prompt];
    Ok(Map::of("argv", argv).with("reply", "json"))
}
