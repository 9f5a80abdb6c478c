//! `evalgate log`.

mod commits;

use std::path::PathBuf;

use super::{Console, Exit, one_suite};
use crate::error::Problems;
use crate::report::history::{self, History, HistoryFormat};

const EXAMPLES: &str = "\
It reads the baseline from git, follows it through renames, and calls nothing. A merged branch counts
as one commit, its merge.

Examples:
  evalgate log evals/faq.yaml                          A table, the newest first
  evalgate log faq -n 10 --format json                 The last ten, for a program
  evalgate log faq --format html > faq-history.html    A plot of each metric";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The suite's file or name
    suite: PathBuf,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: HistoryFormat,
    /// Show only the newest COUNT commits
    #[arg(short = 'n', long, value_name = "COUNT")]
    max_count: Option<std::num::NonZeroUsize>,
}

pub(super) fn log(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let found = one_suite::find(&arguments.suite)?;
    let most = arguments.max_count.map_or(usize::MAX, usize::from);
    let (mut versions, warnings) =
        commits::versions(&found.store().snapshot, most.saturating_add(1))?;
    let commits = versions.iter().filter(|version| version.commit.is_some()).count();
    let earlier = versions.pop_if(|_| commits > most);
    console.warn(&found.name, &warnings);
    let history = History { suite: found.name, versions, earlier };
    console.print(&history::render(&history, arguments.format, console.out))?;
    Ok(Exit::Passed)
}
