//! Reading and writing the folder of a cassette.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::format::{self, Fault};
use super::name::{self, FileName};
use super::texts::{self, long_texts};
use crate::cassette::exchange::Recording;
use crate::disk::replace_file;
use crate::error::{Place, Problem, Problems, portable};
use crate::progress::say;

/// How the names of the files start that [`replace_file`] has not yet renamed.
const DRAFT: &str = ".tmp";
const MEND: &str = "restore it with git, or delete it and record again";

#[derive(Debug, Clone)]
pub(in crate::cassette) struct Folder(pub PathBuf);

#[derive(Default)]
pub(in crate::cassette) struct Loaded {
    pub recordings: BTreeMap<FileName, Recording>,
    /// The files with conflict markers, which count as empty.
    pub conflicted: HashSet<FileName>,
}

impl Loaded {
    /// Reads the files of one cassette, which need not lie in one folder. What has a problem is left out.
    pub fn read(files: &[PathBuf]) -> (Self, Problems) {
        let (mut loaded, mut problems) = (Self::default(), Problems::default());
        let named = || files.iter().filter_map(|path| Some((path.file_name()?.to_str()?, path)));
        let mut texts = HashMap::new();
        for (name, path) in named().filter(|(_, path)| is_in_texts(path)) {
            let Some(name) = name.strip_suffix(texts::ENDING) else { continue };
            let Some(file) = problems.keep(read(path)).flatten() else { continue };
            let content = texts::read(&file);
            if texts::name_of(&content) == name {
                texts.insert(name.to_owned(), content);
            } else {
                let message = "this text of a cassette is not as it was recorded";
                problems.push(Problem::at(&Place::file(path), message).help(MEND));
            }
        }
        for (name, path) in named().filter(|(name, _)| name.ends_with(name::ENDING)) {
            let Some(file) = problems.keep(read(path)).flatten() else { continue };
            let (name, place) = (FileName(name.into()), Place::file(path));
            match format::read(&file, &texts) {
                Ok(recording) => _ = loaded.recordings.insert(name, recording),
                Err(Fault::Conflict) => _ = loaded.conflicted.insert(name),
                Err(Fault::Newer(format)) => {
                    let message =
                        format!("this cassette has format {format}, from a newer evalgate");
                    problems.push(Problem::at(&place.at(1, 0), message).help("upgrade evalgate"));
                }
                Err(Fault::Damaged(line, expected)) => {
                    let message = format!("this cassette is damaged: expected {expected}");
                    problems.push(Problem::at(&place.at(line, 0), message).help(MEND));
                }
            }
        }
        (loaded, problems)
    }

    /// Lays `newer` over this, response by response, and returns the files that this changes.
    /// They are named by their cases, whatever `newer` calls them.
    pub fn add(&mut self, newer: Self) -> HashSet<FileName> {
        let add = |newer: Recording| {
            let name = FileName::of_case(&newer.case);
            self.conflicted.remove(&name);
            self.recordings.entry(name.clone()).or_default().add(newer).then_some(name)
        };
        newer.recordings.into_values().filter_map(add).collect()
    }
}

/// Other tools keep their recordings in a folder called `cassettes` too.
pub(crate) fn is_cassette(folder: &Path) -> bool {
    Folder(folder.into()).has_cases()
}

/// Whether `path` is named like a case's file or like a text.
pub(crate) fn is_of_a_cassette(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_text = name.strip_suffix(texts::ENDING).is_some_and(texts::is_name);
    name.ends_with(name::ENDING) || (is_text && is_in_texts(path))
}

fn is_in_texts(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(texts::FOLDER))
}

impl Folder {
    /// Waits until no other run records here, for as long as the result is kept.
    ///
    /// The lock is on the folder's `.gitignore`, which keeps a killed run's draft from being committed.
    pub fn lock(&self) -> Result<File, Problem> {
        let path = self.0.join(".gitignore");
        let lock = || {
            fs::create_dir_all(&self.0)?;
            let mut file = File::options().read(true).append(true).create(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    say(&format!("waiting for another run that records to {}", portable(&self.0)));
                    file.lock()?;
                }
                locked => locked?,
            }
            if file.metadata()?.len() == 0 {
                file.write_all(format!("{DRAFT}*\n").as_bytes())?;
            }
            Ok(file)
        };
        lock().map_err(|error| unwritable(&path, &error))
    }

    pub fn load(&self) -> Result<Loaded, Problems> {
        let files = [list(&self.0.join(texts::FOLDER))?, list(&self.0)?].concat();
        let (loaded, problems) = Loaded::read(&Vec::from_iter(files.into_iter().map(|it| it.1)));
        problems.or(loaded)
    }

    pub fn has_cases(&self) -> bool {
        list(&self.0).is_ok_and(|files| files.iter().any(|it| it.0.ends_with(name::ENDING)))
    }

    pub fn path(&self, name: &FileName) -> PathBuf {
        self.0.join(&*name.0)
    }

    /// The texts come first, so that a file never refers to one that is not there.
    pub fn write(&self, name: &FileName, recording: &Recording) -> Result<(), Problem> {
        let write = |path: &Path, content: String| {
            replace_file(path, |file| file.write_all(content.as_bytes()))
                .map_err(|error| unwritable(path, &error))
        };
        for text in recording.exchanges.values().flat_map(|it| long_texts(&it.request.body)) {
            let path = self.0.join(texts::FOLDER).join(text.name + texts::ENDING);
            if !path.exists() {
                write(&path, texts::write(text.content))?;
            }
        }
        write(&self.path(name), format::write(recording))
    }

    /// Removes every other case's file, the texts that only those referred to, and drafts.
    pub fn keep_only(&self, kept: &BTreeMap<FileName, Recording>) -> Result<(), Problem> {
        let exchanges = kept.values().flat_map(|recording| recording.exchanges.values());
        let texts = exchanges.flat_map(|it| long_texts(&it.request.body));
        let texts = texts.map(|text| text.name + texts::ENDING);
        let used: HashSet<String> = kept.keys().map(|it| it.0.to_string()).chain(texts).collect();
        let folders = [(self.0.clone(), name::ENDING), (self.0.join(texts::FOLDER), texts::ENDING)];
        for (folder, ending) in folders {
            for (name, path) in list(&folder)? {
                if (name.ends_with(ending) || name.starts_with(DRAFT)) && !used.contains(&name) {
                    fs::remove_file(&path).map_err(|error| unwritable(&path, &error))?;
                }
            }
        }
        Ok(())
    }
}

/// The files of a folder that need not exist, in the order of their names.
fn list(folder: &Path) -> Result<Vec<(String, PathBuf)>, Problem> {
    let named = |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into(), entry.path());
    let entries = fs::read_dir(folder).and_then(|all| all.map(|it| it.map(named)).collect());
    let mut entries: Vec<(String, PathBuf)> = if_there(folder, entries)?.unwrap_or_default();
    // macOS leaves a `._name` beside each file on some disks.
    entries.retain(|(name, _)| !name.starts_with("._"));
    entries.sort();
    Ok(entries)
}

/// `None` if it is not there, as when a run that records has just removed it.
pub(super) fn read(path: &Path) -> Result<Option<String>, Problem> {
    // A link may lead to a device or a pipe, which has no end.
    let text = fs::metadata(path).and_then(|metadata| match metadata.is_file() {
        true => fs::read_to_string(path),
        false => Err(io::Error::other("it is not a file")),
    });
    let text = if_there(path, text)?;
    Ok(text.map(|text| text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text)))
}

fn if_there<T>(path: &Path, result: io::Result<T>) -> Result<Option<T>, Problem> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => {
            Err(Problem::at(&Place::file(path), format!("cannot read this cassette: {error}"))
                .help(MEND))
        }
    }
}

pub(super) fn unwritable(path: &Path, error: &io::Error) -> Problem {
    let message = format!("cannot write this cassette, so nothing more was sent: {error}");
    Problem::at(&Place::file(path), message)
        .help("make room or allow writing, and record again; what was written is kept")
}
