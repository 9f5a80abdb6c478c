//! `evalgate compare`.

use std::path::{Path, PathBuf};

use super::{Console, Exit, one_suite};
use crate::baseline::Scores;
use crate::error::{Place, Problem, Problems};
use crate::report::{self, Format, Style};
use crate::run::{Snapshot, compare_snapshots};

const EXAMPLES: &str = "\
Nothing is called or written, and thresholds are not checked. Exit codes and JSON are those of `run`.

Examples:
  evalgate compare evals/snapshots/faq.snap evals/snapshots/faq.snap.new
  evalgate compare small-model.snap large-model.snap --suite evals/faq.yaml --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Arguments {
    /// The snapshot that is the baseline
    #[arg(value_name = "A")]
    baseline: PathBuf,
    /// The snapshot to judge
    #[arg(value_name = "B")]
    candidate: PathBuf,
    /// Use this suite's `regression` settings in place of the defaults, and show its cases
    #[arg(long)]
    suite: Option<PathBuf>,
    /// The report to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// List every case in the report
    #[arg(long)]
    cases: bool,
}

pub(super) fn compare(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let Arguments { baseline, candidate, suite, format, cases } = arguments;
    let (before, now) = (read(baseline)?, read(candidate)?);
    let suite = suite.as_deref().map(one_suite::load).transpose()?;
    let [before, now] = [before, now].map(|scores| match &suite {
        Some(suite) => suite.merged_baseline(vec![scores]),
        None => scores,
    });
    let before = Snapshot { path: baseline, scores: &before };
    let now = Snapshot { path: candidate, scores: &now };
    let outcomes = [compare_snapshots(Some(before), now, suite.as_ref())];
    console.warn(&outcomes[0].name, &outcomes[0].warnings);
    let style = Style { format: *format, cases: *cases, paint: console.out };
    console.print(&report::render(&outcomes, style))?;
    super::run::exit_of(&outcomes)
}

fn read(path: &Path) -> Result<Scores, Problem> {
    let fault = match one_suite::snapshot(path)? {
        None => "there is no such file",
        Some(scores) if scores.rows.is_empty() || scores.columns.is_empty() => {
            "this snapshot holds no scores"
        }
        Some(scores) => return Ok(scores),
    };
    Err(Problem::at(&Place::file(path), fault)
        .help("name a `.snap` or `.snap.new` file that a run wrote"))
}
