//! `evalgate label`.

mod file;
mod questions;
mod screen;
mod session;
mod sheet;
mod trust;
mod verdicts;

use std::io::{IsTerminal, stdin, stdout};
use std::path::{Path, PathBuf};

use self::file::LabelFile;
use self::questions::Question;
use super::paths::needs_cargo;
use super::{Console, Exit, one_suite};
use crate::commands::{Commands, cargo_test};
use crate::disk::path_within;
use crate::error::{Place, Problem, Problems, portable};
use crate::run::{last_replies, last_runs, user_cache};
use crate::suite::Suite;
use crate::text::{counted, plain};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// A suite's file or name, or FILE@ENTRY for one entry of a matrix
    suite: PathBuf,
    /// Write the replies that lack labels to this file, to be labelled in a spreadsheet
    #[arg(long, value_name = "FILE.csv")]
    export: Option<PathBuf>,
}

pub(super) fn label(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let suite = one_suite::load(&arguments.suite)?;
    let commands = Commands { is_live: suite.live, ..suite.commands() };
    let at_suite = |message: &str| Problem::at(&Place::file(&suite.found.path), message);
    if let Some(problem) = suite.needs_a_harness() {
        return Err(problem.help("write its rows under `calibration` yourself").into());
    } else if !suite.metrics.iter().any(|declared| suite.calibration.asks_about(declared)) {
        let help = "add a judged metric or a `rubric` assertion, or give a metric `min_agreement`";
        return Err(at_suite("the suite has no judge for labels to test").help(help).into());
    }
    let run = last_runs(user_cache())?.find(&suite.found);
    let replies = last_replies(&suite, run.as_ref())?;
    if replies.is_empty() {
        let command = match (needs_cargo(&suite.found), suite.live) {
            (true, true) => format!("EVALGATE_LIVE=1 {}", cargo_test(&suite.found.path)),
            (true, false) => cargo_test(&suite.found.path),
            (false, _) => commands.run(),
        };
        let help = format!("run its cases first, with `{command}`");
        return Err(at_suite("the suite has no replies to label yet").help(help).into());
    }
    let outcome = run.as_ref().map(|run| run.outcome(&suite.found)).transpose()?;
    let results = outcome.as_ref().and_then(|outcome| outcome.results());
    let questions = questions::about(&suite, replies, results)?;
    if questions.is_empty() {
        let help = "a `preference` needs outputs that differ from the baseline's: change the system and run it";
        return Err(at_suite("none of the replies is one that a judge is asked about")
            .help(help)
            .into());
    }
    let open: Vec<&Question> = questions.iter().filter(|it| !it.is_answered).collect();
    let to_measure =
        format!("To measure the agreement: {}", console.out.action(commands.agreement()));
    if let Some(path) = &arguments.export {
        console.print(&format!("{}\n{to_measure}\n", export(&suite, &open, path)?))?;
        return Ok(Exit::Passed);
    }
    let ending = if open.is_empty() {
        "Every reply has its labels.".into()
    } else if !(stdin().is_terminal() && stdout().is_terminal()) {
        let help =
            format!("label them in a spreadsheet: `{} --export labels.csv`", commands.label());
        return Err(Problem::new("there is no terminal to ask for labels in").help(help).into());
    } else {
        let path = suite.calibration.appendable.as_ref().ok_or_else(|| {
            at_suite("labels are added to a JSONL file, and `calibration` names none").help(
                "write `calibration: data/labels.jsonl`, or list that file beside the others; it need not exist",
            )
        })?;
        let given = session::ask(&questions, &mut LabelFile::open(path)?, console)?;
        format!("Added {} to {}.", counted(given, "answer"), plain(&portable(path)))
    };
    // The file now has this session's answers too.
    let suite = one_suite::load(&arguments.suite)?;
    let trust = trust::summary(&suite, &questions, results, console.out);
    console.print(&format!("{ending}\n\n{trust}{to_measure}\n"))?;
    Ok(Exit::Passed)
}

/// Returns what to tell the user.
fn export(suite: &Suite, open: &[&Question], path: &Path) -> Result<String, Problem> {
    if open.is_empty() {
        return Ok("Every reply has its labels, so nothing was written.".into());
    }
    let rows = counted(sheet::write(open, path)?, "row");
    let named = suite.found.path.canonicalize().ok().and_then(|it| path_within(it.parent()?, path));
    let named = named.map(|it| format!(", as `{}`", portable(&it)));
    Ok([
        format!("Wrote {rows} to {}.", portable(path)),
        "Fill in yes or no where the column `asks` says, and save it as CSV UTF-8.".into(),
        format!("The suite reads it once `calibration` names it{}.", named.unwrap_or_default()),
    ]
    .map(|line| plain(&line))
    .join("\n"))
}
