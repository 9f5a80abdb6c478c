//! Where secrets come from: the environment, `.env` files, and a suite's own settings.

use std::fs;
use std::path::{Path, PathBuf};

use super::recognise::{
    is_secret_variable, is_unfilled, is_unlike_a_word, looks_like_a_key, names_a_secret,
    secrets_within,
};
use super::{Secrets, dotenv};
use crate::client::percent;
use crate::document::{Node, json};
use crate::error::{Place, Problem};

impl Secrets {
    /// What a program that runs in `folder` can find: in the environment, and in `.env` files.
    pub fn around(folder: &Path) -> Self {
        let mut secrets = Self::default();
        secrets.add_surroundings(&[folder.into()]);
        secrets
    }

    /// The secrets that the replies of a suite in `folder` may hold. A variable that is not set is left out.
    pub fn of_suite(suite: &Node, folder: &Path) -> Self {
        let (mut secrets, mut folders) = (Self::default(), vec![folder.to_owned()]);
        secrets.add_variable("OPENAI_API_KEY");
        secrets.add_variable("ANTHROPIC_API_KEY");
        let callers =
            ["target", "beat", "matrix", "judge", "cassette"].map(|it| (it, suite.get(it)));
        // `metrics` is a map, or a list of maps.
        let maps = suite.get("metrics").into_iter().flat_map(|it| it.items().iter().chain([it]));
        let judges = maps.flat_map(Node::entries).map(|it| ("judge", it.node.get("judge")));
        for (key, settings) in callers.into_iter().chain(judges) {
            each_setting(settings, key, "", &mut |parent, key, text| match (parent, key) {
                (_, "api_key_env" | "key_env") => secrets.add_variable(text),
                (_, "url" | "base_url") | ("headers", _) => secrets.add_setting(key, text),
                // A program looks for its `.env` beside itself.
                (_, "command" | "argv") if text.contains('/') => {
                    let program = folder.join(text);
                    folders.extend(program.parent().filter(|_| program.exists()).map(Into::into));
                }
                _ => {}
            });
        }
        secrets.add_surroundings(&folders);
        secrets
    }

    /// The value of a variable that `place` asks for, which is a secret from now on.
    pub fn read(&mut self, name: &str, place: &Place) -> Result<String, Problem> {
        let value = variable(name);
        if value.is_empty() {
            let message = format!("the environment variable `{name}` is not set, or is empty");
            return Err(Problem::at(place, message).help(
                "set it; or, to run without it, replay a `cassette`, or mark the suite `live: true` so that it is skipped",
            ));
        }
        self.add_variable(name);
        Ok(value)
    }

    fn add_variable(&mut self, name: &str) {
        self.add_value(name, &variable(name), true);
    }

    /// For a URL or a header: the variables that it reads, and any key that was typed into it.
    fn add_setting(&mut self, key: &str, text: &str) {
        let names = text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        names.for_each(|name| self.add_variable(name));
        let is_key = (names_a_secret(key) || looks_like_a_key(text)) && !is_unfilled(text);
        self.add_value(key, text, is_key && is_unlike_a_word(text));
    }

    fn add_surroundings(&mut self, folders: &[PathBuf]) {
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            self.add_value(&name, value.trim(), is_secret_variable(&name, value.trim()));
        }
        for file in folders.iter().flat_map(|folder| dotenv::files_above(folder)) {
            let bytes = fs::read(file).unwrap_or_default();
            for (name, value) in dotenv::variables(&String::from_utf8_lossy(&bytes)) {
                // The environment also has commits and ids that look like keys.
                let is_key = is_secret_variable(name, &value) || looks_like_a_key(&value);
                self.add_value(name, value.trim(), is_key && !is_unfilled(&value));
            }
        }
    }

    /// Adds the secrets within `value`, and all of it if it has any or `is_key`.
    fn add_value(&mut self, name: &str, value: &str, is_key: bool) {
        let mut within = secrets_within(value);
        within.retain(|(kind, at)| *kind == "password" || is_unlike_a_word(&value[at.clone()]));
        if is_key || !within.is_empty() {
            self.add(name, value);
        }
        for (_, at) in within {
            let secret = &value[at.clone()];
            if is_unlike_a_word(secret) {
                self.add(name, secret);
                self.add(name, &percent::decoded(secret));
            } else if let Some(start) = value[..at.start].rfind("//") {
                self.add(name, value.get(start + 2..=at.end).unwrap_or_default());
            }
        }
        if value.starts_with(['{', '[']) {
            let settings = json::try_parse(value, &Place::file(name)).ok();
            each_setting(settings.as_ref(), name, "", &mut |_, key, text| {
                self.add_value(name, text, is_secret_variable(key, text) && !is_unfilled(text));
            });
        }
    }
}

/// CI gives a fork's pull request empty secrets, and a key from a file ends in a newline.
fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default().trim().into()
}

/// Visits each text in `node`, after the key that it stands under and the one above that.
fn each_setting(
    node: Option<&Node>,
    key: &str,
    parent: &str,
    visit: &mut dyn FnMut(&str, &str, &str),
) {
    let Some(node) = node else { return };
    node.as_str().into_iter().for_each(|text| visit(parent, key, text));
    node.items().iter().for_each(|item| each_setting(Some(item), key, parent, visit));
    node.entries().iter().for_each(|it| each_setting(Some(&it.node), &it.key, key, visit));
}
