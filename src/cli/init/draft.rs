//! The files that `init` will write, collected first so that an error leaves none written.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::cli::Console;
use crate::disk::{relative, replace_file};
use crate::error::{Place, Problem, Problems, portable};
use crate::text::plain;

pub(super) struct Draft {
    /// The working folder. Every other path is absolute, and is shown from here.
    here: PathBuf,
    files: Vec<(PathBuf, Step)>,
    pub warnings: Vec<Problem>,
}

enum Step {
    Create(String),
    Extend(String),
    Keep,
}

impl Draft {
    pub fn new() -> Result<Self, Problem> {
        let here = std::env::current_dir().map_err(|error| {
            Problem::new(format!("cannot open the working folder: {error}"))
                .help("`cd` to one that exists")
        })?;
        Ok(Self { here, files: Vec::new(), warnings: Vec::new() })
    }

    /// The absolute form of a path as the user typed it.
    pub fn resolve(&self, typed: &Path) -> PathBuf {
        let path = self.here.join(typed);
        // On Windows a canonical path has a prefix that cargo's paths lack.
        let real = if cfg!(windows) { std::path::absolute(&path) } else { path.canonicalize() };
        real.unwrap_or(path)
    }

    pub fn shown(&self, path: &Path) -> PathBuf {
        relative(path, &self.here)
    }

    pub fn place(&self, path: &Path) -> Place {
        Place::file(self.shown(path))
    }

    pub fn problem(&self, path: &Path, message: &str, help: &str) -> Problem {
        Problem::at(&self.place(path), message).help(help)
    }

    pub fn read(&self, path: &Path) -> Result<String, Problem> {
        fs::read_to_string(path).map_err(|error| {
            Problem::at(&self.place(path), format!("cannot read this file: {error}"))
                .help("it must be readable, and in UTF-8")
        })
    }

    /// Plans a file unless it exists, and returns whether it is new.
    pub fn create(&mut self, path: PathBuf, text: &str) -> bool {
        let is_new = path.symlink_metadata().is_err();
        self.files.push((path, if is_new { Step::Create(text.into()) } else { Step::Keep }));
        is_new
    }

    /// Plans to replace a file with `text`, which is its present text with additions.
    pub fn extend(&mut self, path: PathBuf, text: String) {
        self.files.push((path, Step::Extend(text)));
    }

    pub fn write(self, console: Console) -> Result<(), Problems> {
        for (path, step) in &self.files {
            let (written, verb) = match step {
                Step::Create(text) => (create(path, text), console.out.good("created")),
                Step::Extend(text) => (rewrite(path, text), console.out.good("updated")),
                Step::Keep => (Ok(()), console.out.faint("   kept")),
            };
            written.map_err(|error| {
                Problem::at(&self.place(path), format!("cannot write this file: {error}"))
                    .help("mend that and run this command again, which keeps what it has written")
            })?;
            console.print(&format!("{verb} {}\n", plain(&portable(&self.shown(path)))))?;
        }
        console.warn("init", &self.warnings);
        Ok(())
    }
}

/// Fails if the file exists.
pub(crate) fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}

/// Writes through a symbolic link, and keeps the file's permissions.
fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    let path = path.canonicalize()?;
    let permissions = fs::metadata(&path)?.permissions();
    replace_file(&path, |file| file.write_all(text.as_bytes()))?;
    fs::set_permissions(&path, permissions)
}
