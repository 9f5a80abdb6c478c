//! What the commands share that look at one suite or snapshot and call nothing.

use std::path::Path;

use super::Paths;
use crate::baseline::{Scores, read_file};
use crate::commands::argument;
use crate::error::{Place, Problem, Problems, listed, portable};
use crate::suite::{self, Found, Registry, Suite};

/// The suite in a file, or of a name as its tests give it.
pub(super) fn load(typed: &Path) -> Result<Suite, Problems> {
    suite::load(&find(typed)?, Registry::Unknown)
}

pub(super) fn find(typed: &Path) -> Result<Found, Problems> {
    let name = portable(typed);
    if name.ends_with(".snap") || name.ends_with(".snap.new") {
        let [before, now] = [name.trim_end_matches(".new"), &name];
        let before = if Path::new(before).exists() { before } else { now };
        let command = format!("evalgate compare {} {} --cases", argument(before), argument(now));
        let help = format!("name the suite's YAML file, or list its cases with `{command}`");
        return Err(Problem::new(format!("`{name}` is a snapshot, not a suite")).help(help).into());
    }
    let mut found = find_all(typed)?;
    if found.len() == 1 {
        return Ok(found.swap_remove(0));
    }
    let help = format!("name one of {}", listed(found.iter().map(Found::as_typed)));
    Err(Problem::new(format!("`{name}` holds several suites")).help(help).into())
}

/// The suites at a path, or else of a name.
pub(super) fn find_all(typed: &Path) -> Result<Vec<Found>, Problems> {
    match (Paths { paths: vec![typed.into()] }).search() {
        Ok(search) => search.find(),
        Err(_) => {
            Ok(by_name(&portable(typed), Paths::default().search()?.find().unwrap_or_default())?)
        }
    }
}

/// The suite of that name, or the entries of the matrix of that name.
fn by_name(name: &str, mut known: Vec<Found>) -> Result<Vec<Found>, Problem> {
    let paths: Vec<String> = known.iter().map(Found::as_typed).collect();
    // Suites of the same name in two members are named by their paths, which end in that name.
    let is_namesake = |found: &Found| {
        let short = found.name.rsplit_once("evals/").map(|(_, short)| short.to_owned());
        short.is_some_and(|short| Found { name: short, ..found.clone() }.is_called(name))
    };
    known.retain(|found| found.is_called(name) || is_namesake(found));
    if known.is_empty() {
        return Err(Problem::new(format!("there is no suite `{name}`"))
            .help("name a suite's file")
            .suggest(name, paths.iter().map(String::as_str)));
    }
    Ok(known)
}

/// `None` if there is no such file.
pub(super) fn snapshot(path: &Path) -> Result<Option<Scores>, Problem> {
    read_file(path, &Place::file(path)).sound()
}
