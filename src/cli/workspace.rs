//! The members of a cargo workspace. They are read from the manifests, as a job that has only the
//! binary has no cargo to ask.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use toml_edit::{DocumentMut, Item};

use crate::against::Reference;
use crate::disk::{absolute, path_within};
use crate::error::{Place, Problem};

const MANIFEST: &str = "Cargo.toml";
const DEPENDENCIES: [&str; 3] = ["dependencies", "dev-dependencies", "build-dependencies"];

/// The workspace whose root is the current folder.
#[derive(Default)]
pub(super) struct Workspace {
    /// The members' folders, without the root's own.
    pub members: Vec<PathBuf>,
    /// Whether the root has no package of its own.
    pub is_virtual: bool,
}

impl Workspace {
    /// It has no members if the current folder is not a workspace's root.
    pub fn here() -> Result<Self, Problem> {
        let matching = |glob: &str| glob::glob(glob).into_iter().flatten().flatten().collect();
        let manifest_in = |folder: &Path| {
            let path = folder.join(MANIFEST);
            path.is_file().then(|| read(&path)).transpose()
        };
        Self::from_manifests(matching, manifest_in)
    }

    /// As the ref has it. A manifest that does not parse there counts as empty, since the branch may
    /// be what mends it.
    pub fn on(reference: &Reference) -> Result<Self, Problem> {
        let copies: BTreeMap<PathBuf, Option<PathBuf>> =
            (reference.folders_with(MANIFEST)?.into_iter())
                .filter_map(|(folder, copy)| Some((tidy(&folder)?, copy)))
                .collect();
        let matching = |glob: &str| {
            let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
            let glob = tidy(glob.as_ref()).and_then(|it| Pattern::new(it.to_str()?).ok());
            let matches =
                |it: &&PathBuf| glob.iter().any(|glob| glob.matches_path_with(it, options));
            copies.keys().filter(matches).cloned().collect()
        };
        let parsed = |copy: &Option<PathBuf>| copy.as_ref().and_then(|it| read(it).ok());
        Self::from_manifests(matching, |folder| {
            Ok(copies.get(folder).map(|copy| parsed(copy).unwrap_or_default()))
        })
    }

    /// `matching` gives the folders of a glob, and `manifest_in` a folder's manifest, if it has one.
    fn from_manifests(
        matching: impl Fn(&str) -> Vec<PathBuf>,
        manifest_in: impl Fn(&Path) -> Result<Option<DocumentMut>, Problem>,
    ) -> Result<Self, Problem> {
        let manifest = manifest_in(Path::new(""))?.unwrap_or_default();
        let Some(workspace) = manifest.get("workspace") else { return Ok(Self::default()) };
        let paths = |key: &str| {
            let list = workspace.get(key).and_then(Item::as_array).into_iter().flatten();
            list.filter_map(|path| path.as_str())
        };
        let [named, excluded] = ["members", "exclude"]
            .map(|key| paths(key).filter_map(|it| tidy(it.as_ref())).collect::<Vec<_>>());
        let is_under = |path: &Path, folders: &[PathBuf]| {
            folders.iter().any(|it| !it.as_os_str().is_empty() && path.starts_with(it))
        };
        let matched = paths("members").flat_map(matching);
        let mut waiting: Vec<PathBuf> = matched.filter_map(|it| tidy(&it)).collect();
        waiting.push(PathBuf::new());

        let mut members = BTreeSet::new();
        while let Some(folder) = waiting.pop() {
            let is_excluded = is_under(&folder, &excluded) && !is_under(&folder, &named);
            if is_excluded || members.contains(&folder) {
                continue;
            }
            let Some(manifest) = manifest_in(&folder)? else { continue };
            // Cargo takes a dependency inside the root's folder for a member too.
            let used = dependency_folders(&folder, &manifest, workspace);
            waiting.extend(used.iter().filter_map(|folder| within_root(folder)));
            members.insert(folder);
        }
        members.remove(Path::new(""));
        Ok(Self {
            members: members.into_iter().collect(),
            is_virtual: !manifest.contains_key("package"),
        })
    }
}

fn within_root(path: &Path) -> Option<PathBuf> {
    path_within(&Path::new(".").canonicalize().ok()?, path)
}

/// A member may lie outside the root's folder, if it is listed.
fn tidy(path: &Path) -> Option<PathBuf> {
    within_root(path).or_else(|| absolute(path))
}

fn read(path: &Path) -> Result<DocumentMut, Problem> {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        Problem::at(&Place::file(path).at(before.matches('\n').count() + 1, 0), error.message())
            .help("mend the manifest, or name the suites on the command line")
    })
}

/// The folders of the `path` dependencies in the `manifest` of `folder`.
fn dependency_folders(folder: &Path, manifest: &DocumentMut, workspace: &Item) -> Vec<PathBuf> {
    let platforms = entries(manifest.get("target")).map(|(_, platform)| platform);
    let sections = platforms.chain([manifest.as_item()]);
    let all = sections.flat_map(|it| DEPENDENCIES.map(|key| it.get(key))).flat_map(entries);
    let folder_of = |(name, dependency): (&str, &Item)| match dependency.get("workspace") {
        Some(_) => Some(workspace.get("dependencies")?.get(name)?.get("path")?.as_str()?.into()),
        None => Some(folder.join(dependency.get("path")?.as_str()?)),
    };
    all.filter_map(folder_of).collect()
}

fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
    table.and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
}
