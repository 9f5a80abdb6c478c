//! `evalgate import`: a promptfoo config as a suite. It runs nothing and overwrites nothing.

mod assertions;
mod config;
mod grader;
mod hosted;
mod inert;
mod inputs;
mod names;
mod nunjucks;
mod omissions;
mod program;
mod prompts;
mod provider;
mod script;
mod secrets;
mod service;
mod suite;
mod table;
mod targets;
mod test_cases;

use std::path::{Path, PathBuf};

use self::config::{Config, extension};
use self::suite::Imported;
use super::console::{Console, Exit};
use crate::commands::argument;
use crate::error::{Place, Problem, Problems, portable};
use crate::suite::{Registry, Search};
use crate::text::{counted, plain};

const EXAMPLES: &str = "\
It runs nothing, overwrites nothing, and copies no key. What it cannot carry over is a comment in the suite.

Examples:
  evalgate import promptfooconfig.yaml
  evalgate import promptfooconfig.yaml --out evals/support.yaml

Exit codes: 0 if all was carried over; 1 if the suite was written but needs editing; 2 if none was written.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// A promptfoo config, in YAML or JSON
    file: PathBuf,
    /// The suite to write [default: evals/promptfoo.yaml, or named after FILE]
    #[arg(long, value_name = "SUITE")]
    out: Option<PathBuf>,
}

pub(super) fn import(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let out = arguments.out.clone().unwrap_or_else(|| usual_suite(&arguments.file));
    let refuse = |message: &str| {
        Problem::at(&Place::file(&out), message).help("name another with `--out evals/NAME.yaml`")
    };
    if !["yaml", "yml"].contains(&&*extension(&out)) {
        return Err(refuse("a suite's name ends in `.yaml`").into());
    } else if out.symlink_metadata().is_ok() {
        return Err(refuse("this file exists, and `import` overwrites nothing").into());
    }
    let imported = suite::import(&Config::read(&arguments.file, &out)?);
    let line =
        |(place, what): &(Place, String)| format!("  {}\n", plain(&format!("{place}: {what}")));
    let omitted: String = imported.omissions.listed.iter().map(line).collect();
    let notes: String = imported.omissions.notes.iter().map(line).collect();
    if imported.cases == 0 {
        console.note(&omitted);
        let message = "no test could be imported, so no suite was written";
        let none = Problem::at(&Place::file(&arguments.file), message);
        return Err(none.help("see the reasons above").into());
    }
    create(&out, &imported.suite.document())?;
    console.print(&format!("wrote {}: {}\n", plain(&portable(&out)), contents(&imported)))?;
    for (name, text) in imported.adapters.iter().map(|adapter| adapter.file()) {
        let path = out.with_file_name(name);
        if !path.exists() {
            create(&path, text)?;
            let file = plain(&portable(&path));
            console.print(&format!("wrote {file}, which runs your code as promptfoo does\n"))?;
        }
    }
    if !notes.is_empty() {
        console.print(&format!("\nNotes, which change no verdict:\n{notes}"))?;
    }
    if !omitted.is_empty() {
        let heading = console.out.caution("Not imported");
        console.print(&format!("\n{heading}, and kept in the suite as comments:\n{omitted}"))?;
    }
    let faults = faults_of(&out)?;
    if !faults.is_empty() {
        console.print(&format!("\n{}:\n", console.out.bad("The suite does not load yet")))?;
        console.complain(&faults);
    }
    let first = match (imported.targets, faults.is_empty()) {
        (0, _) => "name your system under `target`, then ",
        (_, false) => "mend that, then ",
        _ => "",
    };
    let command =
        console.out.action(format!("evalgate run {} --live --accept", argument(&portable(&out))));
    console.print(&format!("\nNext: {first}record a first baseline with\n  {command}\n"))?;
    let is_whole = omitted.is_empty() && faults.is_empty() && imported.targets > 0;
    Ok(if is_whole { Exit::Passed } else { Exit::Failed })
}

/// `evals/support.yaml` for `promptfooconfig.support.yaml`.
fn usual_suite(config: &Path) -> PathBuf {
    let stem =
        config.file_stem().unwrap_or_default().to_string_lossy().replace("promptfooconfig", "");
    let name = Some(stem.trim_matches(['.', '-', '_'])).filter(|name| !name.is_empty());
    Path::new("evals").join(format!("{}.yaml", name.unwrap_or("promptfoo")))
}

fn contents(imported: &Imported) -> String {
    let Imported { cases, targets, assertions, assertions_carried, .. } = *imported;
    let targets = match targets {
        0 => ", and no target".into(),
        1 => String::new(),
        several => format!(", and a matrix of {several} entries"),
    };
    let (cases, assertions) = (counted(cases, "case"), counted(assertions, "assertion"));
    format!("{cases}, {assertions_carried} of {assertions}{targets}")
}

fn create(path: &Path, text: &str) -> Result<(), Problem> {
    super::init::draft::create(path, text).map_err(|error| {
        Problem::at(&Place::file(path), format!("cannot write this file: {error}"))
            .help("check the folder's permissions, or name another with `--out`")
    })
}

/// What `check` would report as errors.
fn faults_of(suite: &Path) -> Result<Problems, Problems> {
    let mut faults = Problems::default();
    for found in Search::paths(&[suite.into()])?.find()? {
        faults.keep(crate::suite::load(&found, Registry::Unknown));
    }
    Ok(faults)
}
