//! The JSONL file that answers are added to. Each is on disk before the next question is shown.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Place, Problem};

pub(super) struct LabelFile<'a> {
    path: &'a Path,
    /// What each answer of this session added.
    added: Vec<String>,
}

impl<'a> LabelFile<'a> {
    /// Refuses a file that is not JSONL. The suite can read other formats, but a line cannot be added to them.
    pub fn open(path: &'a Path) -> Result<Self, Problem> {
        let file = Self { path, added: Vec::new() };
        let text = file.text().map_err(|error| file.fault(&error))?;
        let first = text.trim_start_matches('\u{feff}').trim_start().lines().next().unwrap_or("");
        if first.starts_with('[') || first.trim() == "{" || first.contains('\0') {
            return Err(file.fault(&io::Error::other("it does not have a row on each line")));
        }
        Ok(file)
    }

    pub fn add(&mut self, lines: &str) -> Result<(), Problem> {
        let add = || {
            let is_open = self.text()?.chars().last().is_some_and(|last| last != '\n');
            let lines = format!("{}{lines}", if is_open { "\n" } else { "" });
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut file = File::options().append(true).create(true).open(self.path)?;
            file.write_all(lines.as_bytes())?;
            file.sync_data().map(|()| lines)
        };
        let lines = add().map_err(|error| self.fault(&error))?;
        self.added.push(lines);
        Ok(())
    }

    /// Returns whether it took an answer back. It does not if anything else has changed the file's end.
    pub fn undo(&mut self) -> Result<bool, Problem> {
        let undo = || {
            let text = self.text()?;
            let Some(rest) = self.added.last().and_then(|last| text.strip_suffix(last)) else {
                return Ok(false);
            };
            File::options().write(true).open(self.path)?.set_len(rest.len() as u64).map(|()| true)
        };
        let is_undone = undo().map_err(|error| self.fault(&error))?;
        self.added.pop_if(|_| is_undone);
        Ok(is_undone)
    }

    fn text(&self) -> io::Result<String> {
        if self.path.exists() { fs::read_to_string(self.path) } else { Ok(String::new()) }
    }

    fn fault(&self, error: &io::Error) -> Problem {
        Problem::at(&Place::file(self.path), format!("cannot add labels to this file: {error}"))
            .help("it must be JSONL in UTF-8, and writable; the answers so far are kept")
    }
}
