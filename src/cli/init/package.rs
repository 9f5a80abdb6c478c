//! The crate that gets a harness, as cargo sees it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use toml_edit::{Array, InlineTable};

use super::draft::Draft;
use super::manifest::Manifest;
use super::{Template, source};
use crate::error::{Problem, listed, portable};

pub(super) struct Package {
    pub folder: PathBuf,
    workspace: PathBuf,
    tests: Vec<Target>,
}

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    #[serde(default)]
    workspace_default_members: Vec<String>,
    packages: Vec<Member>,
}

#[derive(Deserialize)]
struct Member {
    id: String,
    manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
}

impl Member {
    fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(Path::new(""))
    }
}

impl Package {
    /// The package in `folder`. A virtual workspace has none, so its only default member is used
    /// if a package `is_needed`.
    pub fn find(folder: &Path, is_needed: bool, draft: &Draft) -> Result<Option<Self>, Problem> {
        // Our own reader reports a syntax error with its line, which cargo's message would bury.
        Manifest::read(folder, draft)?;
        let Metadata { workspace_root, workspace_default_members: default_members, mut packages } =
            metadata(folder, draft)?;
        let is_only =
            |member: &Member| packages.len() == 1 || default_members == [member.id.as_str()];
        let chosen = match packages.iter().position(|member| member.folder() == folder) {
            None if !is_needed => return Ok(None),
            own => own.or_else(|| packages.iter().position(is_only)),
        };
        let Some(chosen) = chosen else {
            let folders =
                listed(packages.iter().map(|member| portable(&draft.shown(member.folder()))));
            let help = match packages.len() {
                0 => {
                    "add a member with `cargo new --lib NAME`, or choose `--target command`".into()
                }
                _ => format!("name the member to test: `evalgate init DIR`, with one of {folders}"),
            };
            let message = "this workspace has no package of its own";
            return Err(draft.problem(&folder.join("Cargo.toml"), message, &help));
        };
        let mut member = packages.swap_remove(chosen);
        member.targets.retain(|target| target.kind == ["test"]);
        let folder = member.folder().into();
        Ok(Some(Self { folder, workspace: workspace_root, tests: member.targets }))
    }

    /// The workspace's folder if it contains the package, or else the package's own.
    pub fn root_folder(&self) -> &Path {
        if self.folder.starts_with(&self.workspace) { &self.workspace } else { &self.folder }
    }

    /// Adds what the package lacks of the dependency and the test, and gives the test's name.
    pub fn add_harness(
        &self,
        template: Template,
        source: &source::Flags,
        draft: &mut Draft,
    ) -> Result<String, Problem> {
        let mut manifest = Manifest::read(&self.folder, draft)?;
        self.add_dependency(&mut manifest, template.feature(), source, draft)?;
        let existing = self.existing_harness(template, draft);
        let name = existing.map_or_else(|| self.new_harness(template, draft), Ok)?;
        manifest.add_test(&name);
        manifest.save(draft)?;
        Ok(name)
    }

    /// The name of the test that is already a harness. A second one would run every suite again.
    fn existing_harness(&self, template: Template, draft: &mut Draft) -> Option<String> {
        let with_code = |test| Some((test, fs::read_to_string(&(test as &Target).src_path).ok()?));
        let is_harness = |code: &str| code.contains("evalgate") && code.contains("harness!");
        let (test, code) =
            self.tests.iter().filter_map(with_code).find(|(_, code)| is_harness(code))?;
        draft.create(test.src_path.clone(), &code);
        if template == Template::Function && !code.contains("\"answer\"") {
            let message = "the new suite calls a function `answer`, which this harness lacks";
            let help = "add `.target(\"answer\", |request| …)`, or name one of yours in the suite";
            draft.warnings.push(draft.problem(&test.src_path, message, help));
        }
        Some(test.name.clone())
    }

    fn new_harness(&self, template: Template, draft: &mut Draft) -> Result<String, Problem> {
        let path = |name: &str| self.folder.join("tests").join(name).with_extension("rs");
        let is_free = |name: &&str| {
            path(name).symlink_metadata().is_err()
                && self.tests.iter().all(|test| test.name != *name)
        };
        let name = ["evals", "evalgate"].into_iter().find(is_free).ok_or_else(|| {
            Problem::new("the crate already has tests named `evals` and `evalgate`")
                .help("rename one of them")
        })?;
        let code = match template {
            Template::Function => include_str!("templates/function.rs"),
            Template::Command | Template::Openai => include_str!("templates/harness.rs"),
        };
        draft.create(path(name), code);
        Ok(name.into())
    }

    /// Uses `[workspace.dependencies]` if the workspace has that table.
    fn add_dependency(
        &self,
        manifest: &mut Manifest,
        feature: Option<&str>,
        source: &source::Flags,
        draft: &mut Draft,
    ) -> Result<(), Problem> {
        const DEV: &str = "dev-dependencies";
        const SHARED: &[&str] = &["workspace", "dependencies"];
        let warn_of_unused_flags = |draft: &mut Draft| {
            let message =
                "evalgate is already a dependency, so `--git` and `--path` change nothing";
            let problem = Problem::new(message).help("to get it from elsewhere, edit Cargo.toml");
            draft.warnings.extend(source.are_given().then_some(problem));
        };
        let is_listed = |section: &&str| manifest.lists_evalgate(&[section]) == Some(true);
        if let Some(section) = [DEV, "dependencies"].into_iter().find(is_listed) {
            feature.into_iter().for_each(|feature| manifest.add_feature(section, feature));
            warn_of_unused_flags(draft);
            return Ok(());
        }
        let mut other = (self.workspace != self.folder)
            .then(|| Manifest::read(&self.workspace, draft))
            .transpose()?;
        let root = other.as_mut().unwrap_or(manifest);
        let shared = root.lists_evalgate(SHARED);
        match shared {
            Some(true) => warn_of_unused_flags(draft),
            Some(false) => root.add_dependency(SHARED, source.dependency(&self.workspace, draft)?),
            None => {}
        }
        let mut dependency = match shared {
            Some(_) => InlineTable::from_iter([("workspace", true)]),
            None => source.dependency(&self.folder, draft)?,
        };
        dependency.extend(feature.map(|feature| ("features", Array::from_iter([feature]))));
        manifest.add_dependency(&[DEV], dependency);
        match other {
            Some(root) => return root.save(draft),
            // Cargo reads profiles only at the root of a workspace.
            None => manifest.skip_debug_information(),
        }
        Ok(())
    }
}

/// With `--no-deps`, cargo fetches nothing and writes no lock file.
fn metadata(folder: &Path, draft: &Draft) -> Result<Metadata, Problem> {
    let failed = |why: &str| {
        let message = format!("cargo cannot read this crate: {why}");
        let help = "make `cargo metadata --no-deps` work, and run this command again";
        draft.problem(&folder.join("Cargo.toml"), &message, help)
    };
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1", "--color=never"])
        .current_dir(folder)
        .output()
        .map_err(|error| failed(&error.to_string()))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        return Err(failed(
            said.split_whitespace().collect::<Vec<_>>().join(" ").trim_start_matches("error: "),
        ));
    }
    serde_json::from_slice(&output.stdout).map_err(|error| failed(&error.to_string()))
}
