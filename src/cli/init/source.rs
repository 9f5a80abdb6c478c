//! Where a crate gets evalgate from.

use std::fs;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, InlineTable};

use super::draft::Draft;
use crate::disk::relative;
use crate::error::{Problem, portable};

#[derive(clap::Args)]
#[group(multiple = false)]
pub(super) struct Flags {
    /// Depend on evalgate from this git repository
    #[arg(long, value_name = "URL", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    git: Option<String>,
    /// Depend on evalgate from this folder
    #[arg(long, value_name = "DIR")]
    path: Option<PathBuf>,
}

impl Flags {
    pub fn are_given(&self) -> bool {
        self.git.is_some() || self.path.is_some()
    }

    /// The dependency as the manifest in `folder` writes it.
    pub fn dependency(&self, folder: &Path, draft: &mut Draft) -> Result<InlineTable, Problem> {
        let mut dependency = self.location(folder, draft)?;
        // The default features make the first build much longer, and most suites need none.
        dependency.insert("default-features", false.into());
        Ok(dependency)
    }

    fn location(&self, folder: &Path, draft: &mut Draft) -> Result<InlineTable, Problem> {
        match (&self.git, &self.path) {
            (Some(url), _) => Ok(InlineTable::from_iter([("git", url)])),
            (_, Some(typed)) => {
                let source = draft.resolve(typed);
                if !holds_evalgate(&source) {
                    let message = format!("`{}` does not hold the evalgate crate", portable(typed));
                    return Err(Problem::new(message).help("name the folder with its Cargo.toml"));
                }
                let path = if typed.is_absolute() { source } else { relative(&source, folder) };
                Ok(InlineTable::from_iter([("path", portable(&path))]))
            }
            (None, None) => installed_from_git().map_or_else(|| built_from_folder(draft), Ok),
        }
    }
}

fn holds_evalgate(folder: &Path) -> bool {
    read_toml(&folder.join("Cargo.toml")).is_some_and(|manifest| {
        manifest.get("package").and_then(|package| package.get("name")?.as_str())
            == Some(env!("CARGO_PKG_NAME"))
    })
}

fn read_toml(path: &Path) -> Option<DocumentMut> {
    fs::read_to_string(path).ok()?.parse().ok()
}

/// `cargo install` lists what it put in `bin/` in a file beside that folder.
fn installed_from_git() -> Option<InlineTable> {
    let program = std::env::current_exe().ok()?;
    let installed = read_toml(&program.parent()?.parent()?.join(".crates.toml"))?;
    installed.get("v1")?.as_table_like()?.iter().find_map(|(package, _)| git_dependency(package))
}

/// From `evalgate 0.1.0 (git+URL?branch=next#COMMIT)`. The commit keeps the library and this
/// program in step.
fn git_dependency(package: &str) -> Option<InlineTable> {
    const PREFIX: &str = concat!(env!("CARGO_PKG_NAME"), " ", env!("CARGO_PKG_VERSION"), " (git+");
    let (url, commit) = package.strip_prefix(PREFIX)?.strip_suffix(')')?.rsplit_once('#')?;
    let url = without_credentials(url.split('?').next()?);
    Some(InlineTable::from_iter([("git", url.as_str()), ("rev", commit)]))
}

/// A token that was typed for `cargo install` must not reach a file that is committed.
fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) =
        url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"))
    else {
        return url.into();
    };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

fn built_from_folder(draft: &mut Draft) -> Result<InlineTable, Problem> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Cargo marks the copies in its cache, which it may delete.
    if !holds_evalgate(source) || source.join(".cargo-ok").exists() {
        return Err(Problem::new("cannot tell where this crate should get evalgate from")
            .help("give `--git URL` or `--path DIR`"));
    }
    let message = format!(
        "the dependency on evalgate is `{}`, which other machines may lack",
        portable(source)
    );
    draft.warnings.push(Problem::new(message).help("for CI, change its `path` to `git = \"URL\"`"));
    Ok(InlineTable::from_iter([("path", portable(source))]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_install_from_git_gives_its_url_and_commit_and_no_token() {
        let url_of = |source: &str| {
            let found =
                git_dependency(&format!("evalgate {} ({source})", env!("CARGO_PKG_VERSION")))?;
            assert_eq!(found["rev"].as_str(), Some("abc"));
            found["git"].as_str().map(String::from)
        };
        for (source, url) in [
            ("git+https://example.com/e?branch=next#abc", Some("https://example.com/e")),
            ("git+https://me:token@example.com/a@b#abc", Some("https://example.com/a@b")),
            ("git+ssh://git@example.com/e#abc", Some("ssh://git@example.com/e")),
            ("path+file:///e", None),
        ] {
            assert_eq!(url_of(source).as_deref(), url);
        }
    }
}
