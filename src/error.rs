//! Problems with a user's files: what is wrong, where, and what to do next.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

/// A file, and where known a line and a column in it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Place {
    file: FileName,
    /// Lines count from 1, and 0 stands for the whole file.
    pub line: u32,
    /// Columns count characters from 1, and 0 stands for the whole line.
    pub column: u32,
}

impl Place {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { file: FileName::from(path.into()), line: 0, column: 0 }
    }

    /// Another position in the same file.
    pub fn at(&self, line: usize, column: usize) -> Self {
        let narrow = |n: usize| u32::try_from(n).unwrap_or(u32::MAX);
        Self { file: self.file, line: narrow(line), column: narrow(column) }
    }

    pub fn path(&self) -> &Path {
        self.file.0
    }
}

/// `file:line`, or with `{:#}` `file:line:column`.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&portable(self.path()))?;
        match (self.line, self.column) {
            (0, _) => Ok(()),
            (line, column) if column > 0 && f.alternate() => write!(f, ":{line}:{column}"),
            (line, _) => write!(f, ":{line}"),
        }
    }
}

/// A path with `/` between its parts, so that names and reports agree across systems.
pub(crate) fn portable(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Every value of a dataset has a place, so each path is stored once and copied as a plain reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "PathBuf")]
struct FileName(&'static PathBuf);

impl From<PathBuf> for FileName {
    fn from(path: PathBuf) -> Self {
        // The key is an `OsStr`, since `Path` takes `a/./b` for `a/b` and a place must keep its own
        // spelling.
        static KNOWN: Mutex<BTreeMap<&OsStr, FileName>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(path.as_os_str()).copied().unwrap_or_else(|| {
            let name = Self(Box::leak(Box::new(path)));
            known.insert(name.0.as_os_str(), name);
            name
        })
    }
}

impl Serialize for FileName {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&portable(self.0))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub message: String,
    pub place: Option<Place>,
    /// The next step.
    pub help: Option<String>,
    /// The line at `place`, once it has been looked up.
    pub quote: Option<Box<Quote>>,
}

/// A line of a file, or the part of a long line around a problem.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub text: String,
    /// How many characters of `text` come before the fault, if the column is known.
    pub before: Option<usize>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: None, help: None, quote: None }
    }

    pub fn at(place: &Place, message: impl Into<String>) -> Self {
        Self::new(message).with_place(place)
    }

    /// The error for a suite that needs a cargo feature which is off.
    pub fn missing_feature(feature: &str) -> Self {
        Self::new(format!("this build of evalgate lacks the `{feature}` feature")).help(format!(
            "in the crate's folder, run `cargo add evalgate --dev --features {feature}`, which puts \
             `features = [\"{feature}\"]` on its line in Cargo.toml; for the binary, add \
             `--features {feature}` to `cargo install`"
        ))
    }

    pub fn with_place(self, place: &Place) -> Self {
        Self { place: Some(place.clone()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the nearest of `known`, or lists them if none is near.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.suggest_among(typed, &mut known.into_iter())
    }

    /// This is not generic, so that it is compiled once.
    fn suggest_among(self, typed: &str, known: &mut dyn Iterator<Item = &str>) -> Self {
        let known: Vec<&str> = known.collect();
        match nearest(typed, known.iter().copied()) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if known.is_empty() => self,
            None => self.help(format!("use one of {}", listed(known))),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

/// Collects problems, so that one pass reports them all. Keeps the first hundred.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Problems {
    pub kept: Vec<Problem>,
    pub dropped: usize,
    /// Warnings that may explain the errors, such as a misspelt column.
    pub hints: Vec<Problem>,
}

impl Problems {
    const MOST_KEPT: usize = 100;

    pub fn push(&mut self, problem: Problem) {
        if self.kept.len() == Self::MOST_KEPT {
            self.dropped += 1;
        } else if !self.kept.contains(&problem) {
            self.kept.push(problem);
        }
    }

    pub fn extend(&mut self, more: Problems) {
        self.dropped += more.dropped;
        self.hints.extend(more.hints);
        more.kept.into_iter().for_each(|problem| self.push(problem));
    }

    /// The value of `result`, or `None` with its problems noted here.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Problems>>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(problems) => self.extend(problems.into()),
        }
        None
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The first problem without its place, for text that is not from a file, such as a reply.
    pub fn first_message(&self) -> &str {
        self.kept.first().map_or("", |problem| &problem.message)
    }

    /// `value`, unless there is a problem.
    pub fn or<T>(self, value: T) -> Result<T, Problems> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self { kept: vec![problem], ..Self::default() }
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.kept.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

/// The name in `known` that `typed` most likely misspells.
pub(crate) fn nearest<'a>(
    typed: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 80;
    if typed.len() > LONGEST_NAME {
        return None;
    }
    let typed = typed.trim().to_lowercase().replace(['-', ' '], "_");
    let most_edits = (typed.chars().count() / 3).max(1);
    known
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= most_edits)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, name)| name)
}

/// `` `a`, `b`, `c` ``, cut short if there are many.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 40;
    let (mut shown, mut more) = (Vec::new(), 0);
    for name in names {
        match shown.len() < MOST {
            true => shown.push(format!("`{}`", name.as_ref())),
            false => more += 1,
        }
    }
    if more > 0 {
        shown.push(format!("and {more} more"));
    }
    shown.join(", ")
}

/// Returns [`Problem::missing_feature`] at `$place` if this build lacks the feature. The compiler
/// then instantiates none of the generic code in the rest of the function.
macro_rules! require_feature {
    ($feature:literal, $place:expr) => {
        if !cfg!(feature = $feature) {
            return Err($crate::error::Problem::missing_feature($feature)
                .with_place($place)
                .into());
        }
    };
}
pub(crate) use require_feature;

pub(crate) fn panic_message(payload: &(dyn std::any::Any + Send)) -> &str {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
