//! `evalgate report`.

use std::path::PathBuf;

use super::run::exit_of;
use super::{Console, Exit};
use crate::error::Problems;
use crate::report::folder::{Folder, annotations_of};
use crate::report::{self, Format, Style};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The folder that EVALGATE_REPORT_DIR or --report-dir named
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The report to print; `annotations` are GitHub workflow commands
    #[arg(long, default_value = "text", value_parser = ["text", "json", "markdown", "junit", "html", "annotations"])]
    format: String,
    /// List every case in the report
    #[arg(long)]
    cases: bool,
}

pub(super) fn report(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let filed = Folder(&arguments.folder).read()?;
    let format = arguments.format.parse::<Format>().ok();
    let annotations = format.is_none().then(|| annotations_of(&filed));
    let outcomes: Vec<_> = filed.into_iter().map(|filed| filed.outcome).collect();
    let rendered = format.map(|format| {
        report::render(&outcomes, Style { format, cases: arguments.cases, paint: console.out })
    });
    console.print(&rendered.or(annotations).unwrap_or_default())?;
    exit_of(&outcomes)
}
