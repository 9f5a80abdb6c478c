//! Files as a git ref has them, for `--against`.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Mutex, OnceLock};

use tempfile::TempDir;

use super::tree::{Entry, Tree};
use crate::commands::argument;
use crate::disk::{path_within, repository_root};
use crate::error::{Place, Problem, portable};
use crate::git::{git, git_in, run};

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

/// A file of the ref.
pub(super) struct RefFile<'a> {
    /// Where it is, or would be, in the working tree.
    pub path: PathBuf,
    pub is_changed: bool,
    name: &'a str,
    entry: &'a Entry,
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
            let commit = format!("{name}^{{commit}}");
            ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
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
        let (tree, copies) = Default::default();
        Ok(Self { name: name.into(), commit, root, tree, copies })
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
        let Tree { files, changed, .. } = self.tree()?;
        let changed = changed.iter().filter_map(|name| files.get_key_value(name));
        let changed = changed.map(|(name, entry)| RefFile {
            path: self.root.join(name),
            is_changed: true,
            name,
            entry,
        });
        Ok(changed.filter(|file| !file.path.exists()).collect())
    }

    /// Each folder that has a file called `name`, from the top of the file system, and where to read
    /// that file. A submodule that cannot be read may have one, and is given without a copy.
    #[cfg(feature = "cli")]
    pub fn folders_with(&self, name: &str) -> Result<Vec<(PathBuf, Option<PathBuf>)>, Problem> {
        let mut files = self.list(&self.root)?;
        files.retain(|file| file.path.ends_with(name));
        let copies = self.check_out(&files)?.into_iter().map(Some);
        let folders = files.iter().map(|file| file.path.parent().unwrap_or(&self.root).into());
        let unread = self.tree()?.unread.keys().map(|folder| (self.root.join(folder), None));
        Ok(folders.zip(copies).chain(unread).collect())
    }

    /// The changed submodules whose files cannot be listed, and the commit that the ref pins for each.
    pub(super) fn unread_submodules(&self) -> Result<Vec<(PathBuf, &str)>, Problem> {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let folder = |name: &str| {
            let folder = self.root.join(name);
            path_within(&here, &folder).unwrap_or(folder)
        };
        Ok(self.tree()?.unread.iter().map(|(name, commit)| (folder(name), &**commit)).collect())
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
        let mut changed = BTreeMap::<&str, String>::new();
        for Entry { line, repository } in files.iter().filter(|it| it.is_changed).map(|it| it.entry)
        {
            changed.entry(repository).or_default().extend([line, "\0"]);
        }
        let mut tops = BTreeMap::new();
        for (repository, lines) in changed {
            tops.insert(repository, self.write_copies(repository, &lines)?);
        }
        let copy = |file: &RefFile<'_>| {
            let top = tops.get(&*file.entry.repository).filter(|_| file.is_changed);
            top.unwrap_or(&self.root).join(file.name)
        };
        Ok(files.iter().map(copy).collect())
    }

    /// Writes the files of one repository's `lines` to a folder that stands for the root.
    fn write_copies(&self, repository: &str, lines: &str) -> Result<PathBuf, Problem> {
        let prepare = || {
            let mut entries = tempfile::tempfile()?;
            entries.write_all(lines.as_bytes())?;
            entries.rewind()?;
            Ok((tempfile::tempdir()?, entries))
        };
        let (folder, entries) = prepare().map_err(|error: std::io::Error| {
            Problem::new(format!("cannot write a temporary file: {error}")).help("check TMPDIR")
        })?;
        // Through an index of its own, git writes any number of files as a checkout would, which
        // matters under Git LFS.
        let (index, top) = (folder.path().join("index"), folder.path().join("files"));
        let ask = |arguments: &[&str], input: Stdio| {
            let mut git = git_in(&self.root, repository);
            run(git.args(arguments).stdin(input).env("GIT_INDEX_FILE", &index))
                .map_err(|why| self.unreadable(why))
        };
        let update = ["-c", "core.splitIndex=false", "update-index", "-z", "--index-info"];
        ask(&update, entries.into())?;
        let prefix = format!("--prefix={}/{repository}", portable(&top));
        ask(&["checkout-index", "--all", &prefix], Stdio::null())?;
        crate::threads::locked(&self.copies).push(folder);
        Ok(top)
    }

    fn tree(&self) -> Result<&Tree, Problem> {
        let read = || Tree::read(&self.root, &self.commit).map_err(|why| self.unreadable(why));
        self.tree.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Problem> {
        path_within(&self.root, path).ok_or_else(|| {
            let message =
                format!("`{}` is outside the repository of `{}`", portable(path), self.name);
            let outside = Problem::new(message).help("run each repository's suites by themselves");
            in_submodule(&self.root, path).unwrap_or(outside)
        })
    }

    fn unreadable(&self, why: String) -> Problem {
        Problem::new(format!("cannot read `{}`: {why}", self.name))
            .help("fetch it in full, and try again")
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
