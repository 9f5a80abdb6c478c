//! `--mutants` on recorded replies and on the last run.

mod certainty;
mod checks;
mod reference;
#[cfg(unix)]
mod sources;
mod suggestions;

use serde_json::Value;

use crate::support::{Project, Ran};

const REFUND: &str = "A refund is paid within 14 days, to the card that you used for the order.";

fn run(project: &Project) -> Ran {
    project.evalgate(&["run", "--mutants", "--format", "json"])
}

#[track_caller]
fn mutants(ran: &Ran) -> &[Value] {
    ran.suite()["mutants"].as_array().unwrap_or_else(|| panic!("{}", ran.printed()))
}

#[track_caller]
fn mutant<'a>(ran: &'a Ran, id: &str, kind: &str) -> &'a Value {
    let found = mutants(ran).iter().find(|it| it["id"] == id && it["kind"] == kind);
    found.unwrap_or_else(|| panic!("no `{kind}` of `{id}` in {}", ran.printed()))
}

/// A suite with these keys and one case, `refund`.
fn refund(keys: &str, of_case: &str) -> Project {
    Project::with_suite(&format!(
        "{keys}\ncases:\n  - id: refund\n    input: How long do refunds take?\n    output: {REFUND}\n    {of_case}\n"
    ))
}
