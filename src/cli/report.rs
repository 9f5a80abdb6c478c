//! `evalgate report`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::run::exit_of;
use super::{Console, Exit, Paths, one_suite};
use crate::case::Digest;
use crate::commands::argument;
use crate::disk::{absolute, write_private};
use crate::error::{Place, Problem, Problems, listed, portable};
use crate::outcome::Outcome;
use crate::report::folder::Folder;
use crate::report::{self, Format, Style};
use crate::run::{UnpaidRun, cache_folder, last_runs, user_cache};
use crate::suite::Found;
use crate::text::plain;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder that EVALGATE_REPORT_DIR or --report-dir named [default: each suite's last whole run]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Show only the last run of this suite (a file or a name) or folder of suites; repeatable
    #[arg(long, value_name = "PATH", conflicts_with = "folder")]
    suite: Vec<PathBuf>,
    /// Open the HTML report in a browser, and print where it is
    #[arg(long, conflicts_with = "format")]
    open: bool,
    /// The report to print; `annotations` are GitHub workflow commands
    #[arg(long, default_value = "text")]
    format: Printed,
    /// List every case in the report
    #[arg(long)]
    cases: bool,
}

/// Annotations need the places of a folder's suites in the repository, so only this command has them.
#[derive(Clone, Copy)]
enum Printed {
    Report(Format),
    Annotations,
}

impl ValueEnum for Printed {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Printed>> = LazyLock::new(|| {
            let reports = Format::value_variants().iter().copied().map(Printed::Report);
            reports.chain([Printed::Annotations]).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        match self {
            Self::Report(format) => format.to_possible_value(),
            Self::Annotations => Some("annotations".into()),
        }
    }
}

pub(super) fn report(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let format = if arguments.open { Printed::Report(Format::Html) } else { arguments.format };
    let outcomes = match &arguments.folder {
        Some(suite) if !suite.is_dir() && one_suite::find_all(suite).is_ok() => {
            let typed = portable(suite);
            let help =
                format!("for its last run, use `evalgate report --suite {}`", argument(&typed));
            let problem = Problem::new(format!("`{typed}` is a suite, not a report folder"));
            return Err(problem.help(help).into());
        }
        Some(folder) => Folder(folder).read()?.into_iter().map(|it| it.outcome).collect(),
        None => {
            let is_page = matches!(format, Printed::Report(Format::Html));
            last_outcomes(arguments, is_page, console)?
        }
    };
    let report = match format {
        Printed::Report(format) => {
            report::render(&outcomes, Style { format, cases: arguments.cases, paint: console.out })
        }
        Printed::Annotations => report::annotations(&outcomes),
    };
    if arguments.open { open(&report, console) } else { console.print(&report) }?;
    exit_of(&outcomes)
}

/// Says which run each is, as it may be older than the suite and the code.
fn last_outcomes(
    arguments: &Arguments,
    is_page: bool,
    console: Console,
) -> Result<Vec<Outcome>, Problems> {
    let (last_runs, mut outcomes, mut missing) = (last_runs(user_cache())?, Vec::new(), Vec::new());
    for found in suites(&arguments.suite)? {
        match UnpaidRun::of(&found, &last_runs, is_page)? {
            Some(UnpaidRun { outcome, origin }) => {
                let line = console.err.faint(format!("{}: from {origin}", plain(&found.name)));
                console.note(&(line + "\n"));
                outcomes.push(outcome);
            }
            None => missing.push(found.name),
        }
    }
    let lack = Problem::new(format!("no last run of {} is kept", listed(&missing)))
        .help("run the whole suite first, or name a report folder");
    if outcomes.is_empty() {
        return Err(lack.into());
    } else if !missing.is_empty() {
        console.warn("evalgate", &[lack]);
    }
    Ok(outcomes)
}

/// The suites that `named` gives by path or by name, each once. If it is empty, the usual ones.
fn suites(named: &[PathBuf]) -> Result<Vec<Found>, Problems> {
    let mut paths = Vec::new();
    for typed in named {
        match typed.exists() {
            true => paths.push(typed.clone()),
            false => {
                paths.extend(one_suite::find_all(typed)?.iter().map(|it| it.as_typed().into()))
            }
        }
    }
    Paths { paths }.search()?.find()
}

/// A working folder has one page in the cache, so that a browser can reload it.
fn open(page: &str, console: Console) -> Result<(), Problem> {
    let here = portable(&std::env::current_dir().unwrap_or_default());
    let name = format!("pages/{:012x}.html", Digest::default().add(&here).finish());
    let file = cache_folder(user_cache())?.join(name);
    let file = absolute(&file).unwrap_or(file);
    write_private(&file, |file| file.write_all(page.as_bytes())).map_err(|error| {
        Problem::at(&Place::file(&file), format!("cannot write the page: {error}"))
            .help("set EVALGATE_CACHE_DIR to a folder that can be written")
    })?;
    console.print(&format!("{}\n", plain(&portable(&file))))?;
    opener::open_browser(&file).map_err(|error| {
        Problem::new(format!("cannot start a browser: {error}"))
            .help("open that file yourself, or name a program in BROWSER")
    })
}
