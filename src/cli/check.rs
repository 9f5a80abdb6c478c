//! `evalgate check`.

use super::{Console, Exit, Paths};
use crate::baseline::Stored;
use crate::dataset::quote_lines;
use crate::error::{Problem, Problems};
use crate::report;
use crate::suite::{self, Found, Registry};
use crate::text::{counted, plain};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    paths: Paths,
}

pub(super) fn check(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let mut exit = Exit::Passed;
    let suites = arguments.paths.search()?.find()?;
    console.note(&report::warnings("evalgate", &suite::orphans(&suites), console.err));
    for found in suites {
        let state = match check_one(&found) {
            Ok((size, warnings)) => {
                console.note(&report::warnings(&found.name, &warnings, console.err));
                let warnings = counted(warnings.len(), "warning");
                format!("{} ({size}, {warnings})", console.out.good("ok"))
            }
            Err(problems) => {
                console.complain(&problems);
                console.note("\n");
                exit = Exit::Unusable;
                console.out.bad(counted(problems.kept.len() + problems.dropped, "error"))
            }
        };
        console.print(&format!("{}: {state}\n", plain(&found.name)))?;
    }
    Ok(exit)
}

/// The suite's size, and its warnings.
fn check_one(found: &Found) -> Result<(String, Vec<Problem>), Problems> {
    let suite = suite::load(found, Registry::Unknown)?;
    let mut warnings = [suite.warnings.clone(), suite::smells(&suite)].concat();
    if let Some(Stored::Damaged(problem) | Stored::Newer(problem)) =
        suite.has_baseline().then(|| found.store().load())
    {
        warnings.push(problem);
    }
    quote_lines(&mut warnings);
    let (cases, tests) = (counted(suite.cases.len(), "case"), counted(suite.tests().len(), "test"));
    Ok((format!("{cases}, {tests}"), warnings))
}
