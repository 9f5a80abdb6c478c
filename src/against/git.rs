//! Files as a git ref has them, for `--against`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use tempfile::TempDir;

use crate::commands::argument;
use crate::disk::{path_within, repository_root};
use crate::error::{Place, Problem, portable};

/// One commit of one repository.
pub(crate) struct Reference {
    /// As the user gave it.
    pub name: String,
    commit: String,
    root: PathBuf,
    tree: OnceLock<Result<Tree, Problem>>,
    /// The files that were checked out, which last as long as this does.
    copies: Mutex<Vec<TempDir>>,
}

/// The commit's files, by their paths from the top of the repository.
struct Tree {
    /// With the line that `git ls-tree` gives for each. Links and submodules are left out.
    files: BTreeMap<String, String>,
    /// Those that may be otherwise in the working tree.
    changed: BTreeSet<String>,
}

/// A file of the ref.
pub(super) struct RefFile<'a> {
    /// Where it is, or would be, in the working tree.
    pub path: PathBuf,
    pub is_changed: bool,
    name: &'a str,
    entry: &'a str,
}

impl Reference {
    /// Resolves `name` in the repository that holds `near`.
    pub fn open(name: &str, near: &Path) -> Result<Self, Problem> {
        let root = repository_root(near).ok_or_else(|| {
            Problem::new(format!("cannot compare against `{name}`, as this is not a git checkout"))
                .help("leave `--against` (EVALGATE_AGAINST) out")
        })?;
        let ask = |arguments: &[&str]| {
            run(git(&root).args(arguments)).map(|output| output.trim().to_owned())
        };
        let resolve = |name: &str| {
            ask(&[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ])
        };
        let is_shallow =
            ask(&["rev-parse", "--is-shallow-repository"]).map_err(Problem::new)? == "true";
        let commit = resolve(name).map_err(|_| {
            if let Some(problem) = in_submodule(&root, Path::new("")) {
                return problem;
            }
            let branch = name.strip_prefix("origin/").unwrap_or(name);
            let fetch = format!(
                "`git fetch {}origin {}`, then compare against `FETCH_HEAD`",
                if is_shallow { "--depth=1 " } else { "" },
                argument(branch)
            );
            Problem::new(format!("git knows no `{name}` to compare against")).help(
                match resolve(&format!("origin/{name}")) {
                    Ok(_) => format!("did you mean `origin/{name}`?"),
                    Err(_) if is_shallow => format!(
                        "this is a shallow clone: run {fetch}, or check out with `fetch-depth: 0`"
                    ),
                    Err(_) => format!("check the name, or run {fetch}"),
                },
            )
        })?;
        Ok(Self {
            name: name.into(),
            commit,
            root,
            tree: OnceLock::new(),
            copies: Mutex::default(),
        })
    }

    /// Where a problem with the ref's copy of a file is reported.
    pub fn place(&self, path: &Path) -> Place {
        Place::file(format!("{}:{}", self.name, portable(path)))
    }

    /// Whether `path` is inside the repository.
    pub fn reaches(&self, path: &Path) -> bool {
        self.inside(path).is_ok()
    }

    /// The files at or under `start`, spelt as paths that begin with `start`.
    pub(super) fn list(&self, start: &Path) -> Result<Vec<RefFile<'_>>, Problem> {
        let tree = self.tree()?;
        let under = |place: PathBuf| -> Vec<_> {
            let prefix = portable(&place);
            let near =
                tree.files.range(prefix.clone()..).take_while(|it| it.0.starts_with(&prefix));
            near.filter_map(|(name, entry)| {
                let rest = Path::new(name).strip_prefix(&place).ok()?;
                let path = start.components().chain(rest.components()).collect();
                Some(RefFile { path, is_changed: tree.changed.contains(name), name, entry })
            })
            .collect()
        };
        // Git does not follow links, so the files may be where one leads.
        let followed = || {
            start.ancestors().find_map(|existing| {
                let real = Path::new(".").join(existing).canonicalize().ok()?;
                let rest = start.strip_prefix(existing).ok()?.components();
                Some(real.strip_prefix(&self.root).ok()?.components().chain(rest).collect())
            })
        };
        let files = under(self.inside(start)?);
        Ok(if files.is_empty() { followed().map(under).unwrap_or_default() } else { files })
    }

    /// `None` only if the ref has no such file.
    pub(super) fn file(&self, path: &Path) -> Result<Option<RefFile<'_>>, Problem> {
        Ok(self.list(path)?.into_iter().find(|file| file.path == path))
    }

    /// Whether the working tree may differ from the ref at `path`.
    pub(super) fn has_changed(&self, path: &Path) -> bool {
        !matches!(self.file(path), Ok(Some(RefFile { is_changed: false, .. })))
    }

    /// The files, anywhere in the repository, that the working tree no longer has.
    pub(super) fn deleted(&self) -> Result<Vec<RefFile<'_>>, Problem> {
        let Tree { files, changed } = self.tree()?;
        let changed = changed.iter().filter_map(|name| files.get_key_value(name));
        let changed = changed.map(|(name, entry)| RefFile {
            path: self.root.join(name),
            is_changed: true,
            name,
            entry,
        });
        Ok(changed.filter(|file| !file.path.exists()).collect())
    }

    /// `path` from the top of the file system, spelt one way for one file.
    pub(super) fn located(&self, path: &Path) -> PathBuf {
        self.root.join(self.inside(path).unwrap_or_else(|_| path.into()))
    }

    pub(super) fn copy_of(&self, file: &RefFile<'_>) -> Result<PathBuf, Problem> {
        Ok(self.check_out(std::slice::from_ref(file))?.pop().unwrap_or_default())
    }

    /// Where to read each of `files`: in the working tree, or in a temporary copy if it has changed.
    pub(super) fn check_out(&self, files: &[RefFile<'_>]) -> Result<Vec<PathBuf>, Problem> {
        if files.iter().all(|file| !file.is_changed) {
            return Ok(files.iter().map(|file| self.root.join(file.name)).collect());
        }
        let prepare = || {
            let mut entries = tempfile::tempfile()?;
            let changed = files.iter().filter(|file| file.is_changed);
            entries.write_all(
                changed.flat_map(|it| [it.entry, "\0"]).collect::<String>().as_bytes(),
            )?;
            entries.rewind()?;
            Ok((tempfile::tempdir()?, entries))
        };
        let (folder, entries) = prepare().map_err(|error: std::io::Error| {
            Problem::new(format!("cannot write a temporary file: {error}")).help("check TMPDIR")
        })?;
        // Through an index of its own, git writes any number of files as a checkout would, which
        // matters under Git LFS.
        let (index, top) = (folder.path().join("index"), folder.path().join("files"));
        let mut add = git(&self.root);
        add.args(["-c", "core.splitIndex=false", "update-index", "-z", "--index-info"])
            .stdin(entries);
        self.read(add.env("GIT_INDEX_FILE", &index))?;
        let prefix = format!("--prefix={}/", portable(&top));
        self.read(
            git(&self.root)
                .args(["checkout-index", "--all", &prefix])
                .env("GIT_INDEX_FILE", &index),
        )?;
        self.copies.lock().unwrap_or_else(PoisonError::into_inner).push(folder);
        let copy = |file: &RefFile<'_>| {
            if file.is_changed { top.join(file.name) } else { self.root.join(file.name) }
        };
        Ok(files.iter().map(copy).collect())
    }

    fn tree(&self) -> Result<&Tree, Problem> {
        self.tree.get_or_init(|| self.read_tree()).as_ref().map_err(Clone::clone)
    }

    fn read_tree(&self) -> Result<Tree, Problem> {
        let ask = |arguments: [&str; 3]| {
            self.read(git(&self.root).args(arguments).args([&self.commit, "--"]))
        };
        let (files, changed) =
            (ask(["ls-tree", "-r", "-z"])?, ask(["diff-index", "--name-only", "-z"])?);
        let plain_files = files.split_terminator('\0').filter(|entry| entry.starts_with("100"));
        Ok(Tree {
            files: plain_files
                .filter_map(|it| Some((it.split_once('\t')?.1.into(), it.into())))
                .collect(),
            changed: changed.split_terminator('\0').map(String::from).collect(),
        })
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Problem> {
        path_within(&self.root, path).ok_or_else(|| {
            if let Some(problem) = in_submodule(&self.root, path) {
                return problem;
            }
            Problem::new(format!(
                "`{}` is outside the repository of `{}`",
                portable(path),
                self.name
            ))
            .help("run each repository's suites by themselves")
        })
    }

    fn read(&self, command: &mut Command) -> Result<String, Problem> {
        run(command).map_err(|why| {
            Problem::new(format!("cannot read `{}`: {why}", self.name))
                .help("fetch it in full, and try again")
        })
    }
}

/// If `root` is a submodule of a repository that holds `path` too.
fn in_submodule(root: &Path, path: &Path) -> Option<Problem> {
    let outer = root.parent().and_then(repository_root).filter(|_| root.join(".git").is_file())?;
    path_within(&outer, path).filter(|_| path_within(root, path).is_none())?;
    let inner = portable(&path_within(&outer, root)?);
    let message = format!(
        "`{inner}` is a git submodule, and `--against` cannot follow a ref of the outer repository into one"
    );
    let folder = argument(&portable(
        &path_within(&Path::new(".").canonicalize().ok()?, root).unwrap_or(root.into()),
    ));
    Some(Problem::new(message).help(format!("name a ref of the submodule, and its suites: `evalgate run {folder} --against REF`, or `.suites(\"{inner}/*.yaml\")`")))
}

pub(crate) fn git(root: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(root).stdin(Stdio::null());
    git
}

pub(crate) fn run(git: &mut Command) -> Result<String, String> {
    match git.output() {
        Ok(output) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        Ok(output) => Err(format!("git says: {}", String::from_utf8_lossy(&output.stderr).trim())),
        Err(error) => Err(format!("cannot run git: {error}")),
    }
}
