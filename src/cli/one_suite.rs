//! What the commands share that look at one suite or snapshot and call nothing.

use std::path::Path;

use crate::baseline::{Scores, read_file};
use crate::error::{Place, Problem, Problems, listed, portable};
use crate::suite::{self, Found, Registry, Search, Suite, with_entry};

/// The suite in a file, or of a name as its tests give it.
pub(super) fn load(typed: &Path) -> Result<Suite, Problems> {
    suite::load(&find(typed)?, Registry::Unknown)
}

pub(super) fn find(typed: &Path) -> Result<Found, Problems> {
    let name = portable(typed);
    if name.ends_with(".snap") || name.ends_with(".snap.new") {
        let help =
            "name the suite's YAML file, or list its cases with `evalgate compare A B --cases`";
        return Err(Problem::new(format!("`{name}` is a snapshot, not a suite")).help(help).into());
    }
    let usual = Search::usual(Path::new(""))?;
    let mut found = match Search::paths(&[typed.into()]) {
        Ok(search) => search.find()?,
        Err(_) => by_name(&name, usual.find().unwrap_or_default())?,
    };
    if found.len() == 1 {
        return Ok(found.swap_remove(0));
    }
    let help = format!("name one of {}", listed(found.iter().map(as_typed)));
    Err(Problem::new(format!("`{name}` holds several suites")).help(help).into())
}

/// The suite of that name, or the entries of the matrix of that name.
fn by_name(name: &str, mut known: Vec<Found>) -> Result<Vec<Found>, Problem> {
    let paths: Vec<String> = known.iter().map(as_typed).collect();
    known.retain(|found| found.is_called(name));
    if known.is_empty() {
        return Err(Problem::new(format!("there is no suite `{name}`"))
            .help("name a suite's file; in a workspace, from the folder of its crate")
            .suggest(name, paths.iter().map(String::as_str)));
    }
    Ok(known)
}

fn as_typed(found: &Found) -> String {
    with_entry(&portable(&found.path), found.entry_name())
}

/// `None` if there is no such file.
pub(super) fn snapshot(path: &Path) -> Result<Option<Scores>, Problem> {
    read_file(path, &Place::file(path)).sound()
}
