//! Paths within a checkout, the files that a suite names, and writing a file in one step.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Component, Path, PathBuf};

use tempfile::NamedTempFile;

/// The folder that a suite's paths are relative to.
#[derive(Clone, Copy)]
pub(crate) struct SuiteFolder<'a> {
    pub path: &'a Path,
    /// The files to read for a path or a glob, where they are not those in the folder. This is how
    /// `--against` loads a suite as another commit has it.
    pub redirect: &'a (dyn Fn(&str) -> Option<Vec<PathBuf>> + Sync),
}

impl<'a, P: AsRef<Path> + ?Sized> From<&'a P> for SuiteFolder<'a> {
    fn from(path: &'a P) -> Self {
        Self { path: path.as_ref(), redirect: &|_| None }
    }
}

impl SuiteFolder<'_> {
    /// Where to read the one file that the suite calls `name`.
    pub fn file(&self, name: &str) -> PathBuf {
        let redirected = (self.redirect)(name).and_then(|mut files| files.pop());
        redirected.unwrap_or_else(|| self.path.join(name))
    }
}

/// A file that is being written, and will be renamed. With one such type, serde compiles each
/// serialiser once.
pub(crate) type Writer = BufWriter<NamedTempFile>;

/// Writes beside `path` and renames, so that a killed process leaves the old file whole.
pub(crate) fn replace_file(
    path: &Path,
    write: impl FnOnce(&mut Writer) -> io::Result<()>,
) -> io::Result<()> {
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `File::create_new` gives the usual permissions, whereas tempfile would make the file private.
    let draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    let mut buffered = BufWriter::new(draft);
    write(&mut buffered)?;
    let draft = buffered.into_inner()?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// The top of this checkout, or else the current folder.
pub(crate) fn project_root() -> PathBuf {
    repository_root(Path::new(""))
        .or_else(|| Path::new(".").canonicalize().ok())
        .unwrap_or_default()
}

/// The path from the top of this checkout to the current folder.
pub(crate) fn here_from_root() -> PathBuf {
    path_within(&project_root(), Path::new("")).unwrap_or_default()
}

/// Writes a cache file that holds whole outputs, in one step. Only its owner can read it, and git
/// ignores its folder. It is not synced, since losing it does no harm.
pub(crate) fn write_private(
    path: &Path,
    content: impl FnOnce(&mut Writer) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder)?;
    fs::write(folder.join(".gitignore"), "*\n")?;
    let mut file = BufWriter::new(NamedTempFile::new_in(folder)?);
    content(&mut file)?;
    file.into_inner()?.persist(path)?;
    Ok(())
}

/// The top of the checkout that holds `path`.
pub(crate) fn repository_root(path: &Path) -> Option<PathBuf> {
    absolute(path)?.ancestors().find(|folder| folder.join(".git").exists())?.canonicalize().ok()
}

pub(crate) fn workspace_root(path: &Path) -> Option<PathBuf> {
    let is_root = |folder: &&Path| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        manifest.lines().any(|line| line.trim_start().starts_with("[workspace"))
    };
    absolute(path)?.ancestors().find(is_root)?.canonicalize().ok()
}

/// `path`, which need not exist, relative to the canonical `root`.
pub(crate) fn path_within(root: &Path, path: &Path) -> Option<PathBuf> {
    let path = absolute(path)?;
    // Links are resolved only down to the root, as git does not follow those inside it.
    let top = path
        .ancestors()
        .filter(|folder| folder.canonicalize().is_ok_and(|real| real == root))
        .last()?;
    path.strip_prefix(top).ok().map(PathBuf::from)
}

/// The way from the folder `from` to `path`. Both start from one place, and neither need exist.
#[cfg(feature = "cli")]
pub(crate) fn relative(path: &Path, from: &Path) -> PathBuf {
    let shared = path.iter().zip(from).take_while(|(a, b)| a == b).count();
    // On Windows there is no way from one drive to another.
    let up = from.iter().skip(shared).filter(|_| shared > 0 || path.is_relative());
    up.map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
}

/// The files that a glob matches under `folder`, whose own name is no pattern.
pub(crate) fn files_matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let paths = glob::glob(&pattern.to_string_lossy()).into_iter().flatten().flatten();
    paths.filter(|path| path.is_file()).collect()
}

/// Whether this is a hidden or lock file, such as macOS, editors and Excel leave beside a file.
pub(crate) fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || name.starts_with("~$")
}

/// Makes `path` absolute and removes `..`, without resolving links.
pub(crate) fn absolute(path: &Path) -> Option<PathBuf> {
    Some(without_dots(&std::env::current_dir().ok()?.join(path)))
}

pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}
