//! The commands that hints name, in forms that work from a workspace's root and from its members.

use std::path::Path;
#[cfg(feature = "cli")]
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::disk::{path_within, workspace_root};
use crate::error::portable;
use crate::text::plain;

/// The command that accepts a proposal from a report folder.
pub(crate) const ACCEPT_EXPORTED: &str = "evalgate accept --from DIR";

/// What is needed to write the commands that a hint suggests for one suite.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Commands {
    /// Its file, and its entry of a matrix, as one argument.
    pub suite: String,
    /// Its cases come from a Rust function, so the binary cannot count them.
    pub has_generated_cases: bool,
    /// Live suites were asked for.
    pub is_live: bool,
    /// The ref under `--against`, if its version of some case needs verdicts of its own.
    pub judged_against: Option<String>,
    /// `None` if the binary ran it.
    pub test: Option<CargoTest>,
}

/// The test binary that ran a suite.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct CargoTest {
    /// The package's name, if it is in a workspace.
    pub package: Option<String>,
    /// Like `--test evals`, where it is known.
    pub target: Option<String>,
    pub filter: Option<String>,
    /// libtest hides the test's output if it passes.
    pub is_captured: bool,
    /// `cargo insta` finds the suite's proposal.
    pub is_reviewable: bool,
}

impl Commands {
    /// `file` may end in `@` and an entry.
    pub fn of(file: &str) -> Self {
        Self { suite: from_workspace(Path::new(file)), ..Self::default() }
    }

    pub fn explain(&self) -> String {
        format!("evalgate explain {}", self.suite)
    }

    #[cfg(feature = "cli")]
    pub fn agreement(&self) -> String {
        format!("{} --agreement", self.run())
    }

    pub fn label(&self) -> String {
        format!("evalgate label {}", self.suite)
    }

    pub fn plan(&self) -> Option<String> {
        (!self.has_generated_cases).then(|| format!("evalgate plan {}", self.suite))
    }

    /// The command that runs one case. It is `None` for an id that cannot be printed as it is.
    pub fn only(&self, id: &str) -> Option<String> {
        let typed = (plain(id) == id).then(|| argument(id))?;
        Some(match &self.test {
            Some(test) => {
                let live = if self.is_live { "EVALGATE_LIVE=1 " } else { "" };
                // A `#[test]` with a live suite is marked `#[ignore]`.
                let shown = match (test.is_captured, self.is_live) {
                    (true, true) => " -- --nocapture --include-ignored",
                    (true, false) => " -- --nocapture",
                    (false, _) => "",
                };
                format!("{live}EVALGATE_ONLY={typed} {}{shown}", test.command())
            }
            None => {
                let live = if self.is_live { " --live" } else { "" };
                let gap = if id.starts_with('-') { '=' } else { ' ' };
                format!("evalgate run {}{live} --only{gap}{typed}", self.suite)
            }
        })
    }

    /// Runs the whole suite.
    pub fn run(&self) -> String {
        match (&self.test, self.is_live) {
            (Some(test), true) if test.is_captured => test.command() + " -- --include-ignored",
            (Some(test), true) => format!("EVALGATE_LIVE=1 {}", test.command()),
            (Some(test), false) => test.command(),
            (None, is_live) => {
                format!("evalgate run {}{}", self.suite, if is_live { " --live" } else { "" })
            }
        }
    }

    /// Adds to the suite's cassette what it lacks.
    pub fn record(&self) -> String {
        let against = self.judged_against.as_deref().map(argument);
        let (variable, flag) = (against
            .map(|name| (format!("EVALGATE_AGAINST={name} "), format!(" --against {name}"))))
        .unwrap_or_default();
        match &self.test {
            Some(test) => format!("{variable}EVALGATE_CASSETTE=record {}", test.command()),
            None => format!("evalgate run {} --cassette record{flag}", self.suite),
        }
    }

    /// Each command that makes the proposal the baseline.
    pub fn accept(&self) -> Vec<String> {
        let review = self.test.as_ref().filter(|test| test.is_reviewable);
        let scope = review.map(|test| if test.package.is_some() { " --workspace" } else { "" });
        let review = scope.map(|scope| format!("cargo insta review{scope}"));
        [format!("evalgate accept {}", self.suite)].into_iter().chain(review).collect()
    }
}

impl CargoTest {
    pub fn command(&self) -> String {
        let package = self.package.as_ref().map(|name| format!("-p {name}"));
        let words = [package, self.target.clone(), self.filter.as_deref().map(argument)];
        let arguments: String = words.iter().flatten().flat_map(|word| [" ", word]).collect();
        format!("cargo test{arguments}")
    }
}

/// The command that runs the harness of the crate that holds `suite`.
pub(crate) fn cargo_test(suite: &Path) -> String {
    format!("cargo test{}", if workspace_root(suite).is_some() { " --workspace" } else { "" })
}

/// The next step for a suite that the binary cannot run.
pub(crate) fn leave_to_cargo(suite: &Path) -> String {
    format!(
        "run this suite with `{}`, or name the other suites on the command line",
        cargo_test(suite)
    )
}

/// The command that sets up `folder`.
pub(crate) fn init(folder: &Path) -> String {
    format!("evalgate init {}", from_workspace(folder)).trim_end_matches(" ''").into()
}

/// `path` as an argument. Cargo starts a test in its crate's folder, wherever its user stands, so in
/// a workspace it is given from the root, where [`as_meant`] also looks.
fn from_workspace(path: &Path) -> String {
    let inside = workspace_root(path).and_then(|root| path_within(&root, path));
    argument(&portable(inside.as_deref().unwrap_or(path)))
}

/// Makes a path that was typed from the workspace's root relative to here. Any other path is unchanged.
#[cfg(feature = "cli")]
pub(crate) fn as_meant(typed: &Path) -> PathBuf {
    let is_there = |path: &Path| {
        let of_entry = path.to_str().and_then(|path| path.rsplit_once('@'));
        path.exists() || of_entry.is_some_and(|(file, _)| Path::new(file).is_file())
    };
    let from_root = || {
        let here = path_within(&workspace_root(Path::new(""))?, Path::new(""))?;
        let way = crate::disk::relative(typed, &here);
        Some(if way.as_os_str().is_empty() { ".".into() } else { way })
    };
    let elsewhere = (!is_there(typed)).then(from_root).flatten();
    elsewhere.filter(|path| is_there(path)).unwrap_or_else(|| typed.into())
}

/// Quotes `text` as one argument of a command that the reader may paste into a shell.
pub(crate) fn argument(text: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "-_./@:+".contains(character);
    plain(&if !text.is_empty() && text.chars().all(is_safe) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_quoted_for_the_shell() {
        assert_eq!(
            [argument("evals/faq.yaml"), argument("it's $(x).yaml"), argument("")],
            ["evals/faq.yaml", r"'it'\''s $(x).yaml'", "''"]
        );
    }
}
