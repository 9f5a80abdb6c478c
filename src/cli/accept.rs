//! `evalgate accept`.

use super::{Console, Exit, Paths};
use crate::baseline::{Scores, Store, Stored, read_file};
use crate::error::{Place, Problem, Problems, portable};
use crate::text::{counted, plain};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    paths: Paths,
}

pub(super) fn accept(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let (mut problems, mut accepted) = (Problems::default(), 0);
    for store in arguments.paths.search()?.find()?.iter().map(|found| found.store()) {
        let proposal = match read_file(&store.proposal, &Place::file(&store.proposal)) {
            Stored::Missing => continue,
            Stored::Found(proposal) => Ok(proposal),
            Stored::Damaged(problem) => Err(problem.help("run the suite again for a new proposal")),
            Stored::Newer(problem) => Err(problem),
        };
        if let Some(account) =
            problems.keep(proposal.and_then(|proposal| install(&store, &proposal)))
        {
            console.print(&account)?;
            accepted += 1;
        }
    }
    if accepted == 0 && problems.is_empty() {
        console.print("nothing to accept: no run has proposed a snapshot. To record a run as it is: evalgate run --accept\n")?;
    }
    problems.or(Exit::Passed)
}

/// Makes `proposal` the baseline, and says what that changed.
fn install(store: &Store, proposal: &Scores) -> Result<String, Problem> {
    let before = match store.load() {
        Stored::Found(before) => before,
        _ => Scores::default(),
    };
    store.record(proposal)?;
    let line = |(index, column): (usize, &crate::baseline::Column)| {
        let earlier = before.column(&column.name).and_then(|earlier| before.value(earlier));
        let earlier = earlier.map_or(String::new(), |earlier| format!("{earlier:.3} → "));
        format!(
            "  {} {earlier}{:.3}\n",
            plain(&column.name),
            proposal.value(index).unwrap_or_default()
        )
    };
    let lines: String = proposal.columns.iter().enumerate().map(line).collect();
    Ok(format!(
        "accepted {} ({})\n{lines}",
        plain(&portable(&store.snapshot)),
        counted(proposal.rows.len(), "case")
    ))
}
