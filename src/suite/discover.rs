//! Finding the suites.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::found::{Found, without_extensions};
use super::included::drop_included;
use crate::commands;
use crate::error::{Place, Problem, Problems, listed, portable};
use crate::order::Order;

const DEFAULT_GLOBS: [&str; 6] = [
    "evals/**/*.yaml",
    "evals/**/*.yml",
    "src/**/*.eval.yaml",
    "src/**/*.eval.yml",
    "tests/**/*.eval.yaml",
    "tests/**/*.eval.yml",
];
const SKIPPED_FOLDERS: [&str; 2] = ["data", "snapshots"];
const SKIPPED: &str = "folders named `data` or `snapshots` are skipped";
const MATCHING: MatchOptions = MatchOptions {
    case_sensitive: false,
    require_literal_separator: true,
    require_literal_leading_dot: true,
};

/// Where to look for suites.
pub(crate) struct Search {
    areas: Vec<Area>,
    /// Where a first suite belongs. Only the usual places have this, and just one of them need hold a suite.
    first_suite_in: Option<PathBuf>,
    /// Under `--against`, these are the areas of the members that only the ref's workspace has.
    former_areas: Vec<Area>,
}

#[derive(Debug, Clone)]
enum Area {
    /// A file, or only the named entry of its matrix.
    File(PathBuf, Option<String>),
    /// The files under `root` that match any of `globs`, named by their path from `root`.
    Tree { root: PathBuf, globs: Vec<Glob> },
}

#[derive(Debug, Clone)]
struct Glob {
    /// The folders before the first wildcard, which are taken as they are.
    fixed: PathBuf,
    rest: Pattern,
}

impl Search {
    /// The usual places in a crate or a plain folder.
    pub fn usual(root: &Path) -> Result<Self, Problem> {
        let areas = vec![Area::tree(root, &DEFAULT_GLOBS)?];
        Ok(Self { first_suite_in: Some(root.into()), ..Self::named(areas) })
    }

    /// The usual places here, and in each of `members`. If this folder is no package, a first suite
    /// belongs in `package`.
    #[cfg(feature = "cli")]
    pub fn workspace(members: &[PathBuf], package: Option<&PathBuf>) -> Result<Self, Problem> {
        let roots = [Path::new("")].into_iter().chain(members.iter().map(PathBuf::as_path));
        let areas = roots.map(|root| Area::tree(root, &DEFAULT_GLOBS)).collect::<Result<_, _>>()?;
        Ok(Self {
            first_suite_in: Some(package.cloned().unwrap_or_default()),
            ..Self::named(areas)
        })
    }

    /// Adds the members that only the ref's workspace has.
    #[cfg(feature = "cli")]
    pub fn with_former_members(self, members: &[PathBuf]) -> Result<Self, Problem> {
        let areas = members.iter().map(|root| Area::tree(root, &DEFAULT_GLOBS));
        Ok(Self { former_areas: areas.collect::<Result<_, _>>()?, ..self })
    }

    /// The search as it is on the ref, or wider.
    pub fn on_ref(&self) -> Self {
        Self::named([&self.areas[..], &self.former_areas].concat())
    }

    fn named(areas: Vec<Area>) -> Self {
        Self { areas, first_suite_in: None, former_areas: Vec::new() }
    }

    pub fn globs(root: &Path, globs: &[String]) -> Result<Self, Problem> {
        let areas = globs.iter().map(|glob| Area::tree(root, &[glob]));
        areas.collect::<Result<_, _>>().map(Self::named)
    }

    /// Files, folders and `file@entry` from the command line.
    pub fn paths(paths: &[PathBuf]) -> Result<Self, Problem> {
        let area = |path: &PathBuf| {
            match fs::metadata(path) {
            Ok(found) if found.is_dir() => Area::tree(path, &["**/*.yaml", "**/*.yml"]),
            Ok(_) => Ok(Area::File(path.clone(), None)),
            Err(error) => match path.to_str().and_then(|typed| typed.rsplit_once('@')) {
                Some((file, entry)) if Path::new(file).is_file() => {
                    Ok(Area::File(file.into(), Some(entry.into())))
                }
                _ => Err(Problem::new(format!("cannot open `{}`: {error}", portable(path)))
                    .help("name a suite's file, a folder of suites, or one entry of a matrix as `FILE@ENTRY`")),
            },
        }
        };
        paths.iter().map(area).collect::<Result<_, _>>().map(Self::named)
    }

    /// The suites by name. A glob or folder that holds none is a problem.
    #[cfg(feature = "cli")]
    pub fn find(&self) -> Result<Vec<Found>, Problems> {
        let (suites, problems) = self.scan();
        problems.or(suites)
    }

    /// The suites that can be found, whatever the problems.
    pub fn scan(&self) -> (Vec<Found>, Problems) {
        let (mut all, mut problems) = (Vec::new(), Problems::default());
        for area in &self.areas {
            let files = area.files(&mut problems);
            if files.is_empty() && self.first_suite_in.is_none() {
                let message = format!("no suite found in {}", area.describe());
                problems.push(Problem::new(message).help(format!("check the path; {SKIPPED}")));
            }
            all.extend(files.iter().filter_map(|file| area.suite_at(file)));
        }
        if let Some(folder) = self.first_suite_in.as_ref().filter(|_| all.is_empty()) {
            let members =
                if self.areas.len() > 1 { ", here or in a member of the workspace" } else { "" };
            let message = format!("no suite found in {}{members}", self.areas[0].describe());
            let help =
                format!("write one as `evals/<name>.yaml`, or run `{}`", commands::init(folder));
            problems.push(Problem::new(message).help(format!("{help}; {SKIPPED}")));
        }
        drop_included(&mut all);
        let mut suites: Vec<_> = mark_clashes(all).into_iter().flat_map(Found::suites).collect();
        self.areas.iter().for_each(|area| _ = problems.keep(area.check_entry(&suites)));
        suites.retain(|found| found.entry.is_none() || self.takes(&found.path, found.entry_name()));
        (suites, problems)
    }

    /// Whether it looks for this suite of a file, be it there or not.
    pub fn takes(&self, path: &Path, entry: Option<&str>) -> bool {
        let takes_entry = |area: &&Area| match area {
            Area::File(_, Some(wanted)) => entry.is_none_or(|entry| entry == wanted),
            _ => true,
        };
        self.areas.iter().filter(takes_entry).any(|area| area.suite_at(path).is_some())
    }

    /// The suite that a file at `path` would be, whether or not one is there. [`Found::suites_in`]
    /// gives those of its matrix.
    pub fn suite_at(&self, path: &Path) -> Option<Found> {
        self.areas.iter().find_map(|area| area.suite_at(path))
    }

    /// Each folder that it looks in. A named file that has its baseline and no matrix brings none, so
    /// that the work for it does not grow with the number of suites beside it.
    pub(super) fn folders(&self, suites: &[Found]) -> BTreeSet<PathBuf> {
        let has_its_baseline = |area: &Area| {
            let own = suites.iter().find(|found| area.suite_at(&found.path).is_some());
            own.is_some_and(|found| found.entry.is_none() && found.store().snapshot.exists())
        };
        let (mut walk, mut folders) = (Walk::default(), BTreeSet::new());
        for area in &self.areas {
            match area {
                Area::File(..) if has_its_baseline(area) => {}
                Area::File(path, _) => folders.extend(path.parent().map(without_dots)),
                Area::Tree { .. } => area.starts().iter().for_each(|start| walk.enter(start)),
            }
        }
        folders.extend(walk.entered.into_values());
        folders
    }

    /// The files and folders that the search starts from.
    pub fn starts(&self) -> Vec<PathBuf> {
        let mut starts: Vec<PathBuf> = self.areas.iter().flat_map(Area::starts).collect();
        starts.dedup();
        starts
    }
}

impl Area {
    fn tree(root: &Path, globs: &[impl AsRef<str>]) -> Result<Self, Problem> {
        let parse = |glob: &str| {
            let (fixed, rest) = split_glob(glob);
            let invalid = |error| {
                Problem::new(format!("`{glob}` is not a glob: {error}"))
                    .help("write it like `evals/**/*.yaml`")
            };
            let rest = Pattern::new(rest).map_err(invalid)?;
            Ok(Glob { fixed: without_dots(Path::new(fixed)), rest })
        };
        let globs =
            globs.iter().map(|glob| parse(glob.as_ref())).collect::<Result<_, Problem>>()?;
        Ok(Self::Tree { root: without_dots(root), globs })
    }

    fn starts(&self) -> Vec<PathBuf> {
        match self {
            Self::File(path, _) => vec![path.clone()],
            Self::Tree { root, globs } => globs.iter().map(|glob| root.join(&glob.fixed)).collect(),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::File(path, _) => portable(path),
            Self::Tree { root, globs } => listed(
                globs.iter().map(|glob| portable(&root.join(&glob.fixed).join(glob.rest.as_str()))),
            ),
        }
    }

    fn files(&self, problems: &mut Problems) -> Vec<PathBuf> {
        let (mut files, mut starts) = (Vec::new(), self.starts());
        starts.dedup();
        match self {
            Self::File(..) => files = starts,
            Self::Tree { .. } => {
                for start in starts {
                    let mut walk = Walk::default();
                    walk.enter(&start);
                    files.extend(walk.files);
                    problems.extend(walk.problems);
                }
            }
        }
        files.retain(|file| self.suite_at(file).is_some());
        files
    }

    fn suite_at(&self, path: &Path) -> Option<Found> {
        let name = match self {
            Self::File(file, _) if without_dots(file) != without_dots(path) => return None,
            Self::File(..) => path.file_name()?.to_string_lossy().into_owned(),
            Self::Tree { root, globs } => {
                let matches = |glob: &Glob| {
                    path.strip_prefix(root.join(&glob.fixed)).is_ok_and(|rest| {
                        let is_skipped = rest.parent().into_iter().flatten().any(is_skipped_folder);
                        !is_skipped && glob.rest.matches_path_with(rest, MATCHING)
                    })
                };
                let relative =
                    globs.iter().any(matches).then(|| path.strip_prefix(root).unwrap_or(path))?;
                portable(relative.strip_prefix("evals").unwrap_or(relative))
            }
        };
        Some(Found::new(without_extensions(&name), without_dots(path)))
    }

    /// An entry that was asked for by name must be among `suites`.
    fn check_entry(&self, suites: &[Found]) -> Result<(), Problem> {
        match self {
            Self::File(path, Some(wanted)) if Found::is_gone(path, Some(wanted)) => {
                let own = suites.iter().filter(|found| self.suite_at(&found.path).is_some());
                let file = portable(path);
                Err(Problem::new(format!("`{file}` has no `matrix` entry `{wanted}`"))
                    .help(format!("name the file alone: `{file}`"))
                    .suggest(wanted, own.filter_map(Found::entry_name)))
            }
            _ => Ok(()),
        }
    }
}

/// The folders before the first wildcard, and the rest.
pub(crate) fn split_glob(glob: &str) -> (&str, &str) {
    let wildcard = glob.find(['*', '?', '[']).unwrap_or(glob.len());
    glob.split_at(glob[..wildcard].rfind('/').map_or(0, |slash| slash + 1))
}

fn is_skipped_folder(name: &std::ffi::OsStr) -> bool {
    SKIPPED_FOLDERS.iter().any(|skipped| name == *skipped)
        || name.as_encoded_bytes().starts_with(b".")
}

/// Follows links, but enters no folder twice. Unlike `glob::glob`, it never lists a skipped folder.
#[derive(Default)]
struct Walk {
    /// Each folder as it was named, under its real path.
    entered: HashMap<PathBuf, PathBuf>,
    files: Vec<PathBuf>,
    problems: Problems,
}

impl Walk {
    fn enter(&mut self, folder: &Path) {
        let here = Path::new(".").join(folder);
        let is_new = |real: &PathBuf| real.is_dir() && !self.entered.contains_key(real);
        let Some(real) = here.canonicalize().ok().filter(is_new) else { return };
        self.entered.insert(real, without_dots(folder));
        let listing =
            fs::read_dir(&here).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
        let unreadable = |error| {
            Problem::at(&Place::file(folder), format!("cannot list this folder: {error}"))
                .help("check its permissions")
        };
        let mut entries = self.problems.keep(listing.map_err(unreadable)).unwrap_or_default();
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let path = folder.join(entry.file_name());
            if entry.file_type().is_ok_and(|kind| kind.is_file()) || !path.is_dir() {
                self.files.push(path);
            } else if !is_skipped_folder(&entry.file_name()) {
                self.enter(&path);
            }
        }
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// Keeps one suite for each snapshot, noting a second file that wants it. Suites in different folders
/// that would share a name go by their paths instead.
fn mark_clashes(all: Vec<Found>) -> Vec<Found> {
    let mut by_snapshot = BTreeMap::<PathBuf, Found>::new();
    for found in all {
        let first = by_snapshot.entry(found.store().snapshot).or_insert_with(|| found.clone());
        if first.path != found.path {
            first.clash = Some(found.path);
        }
    }
    let mut suites: Vec<Found> = by_snapshot.into_values().collect();
    suites.order_by(|a, b| a.name.cmp(&b.name));
    for namesakes in
        suites.chunk_by_mut(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1)
    {
        namesakes.iter_mut().for_each(Found::name_by_path);
    }
    suites
}
