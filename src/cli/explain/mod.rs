//! `evalgate explain`.

mod arguments;
mod changes;
mod source;

pub(super) use arguments::Arguments;

use self::source::Sourced;
use super::{Console, Exit};
use crate::error::{Problem, Problems, nearest};
use crate::outcome::{CaseOutcome, Outcome, Results, State};
use crate::report::close_up::CloseUp;
use crate::report::every_miss;

pub(super) fn explain(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let Sourced { outcome, origin } = source::find(arguments)?;
    let body = match outcome.misses() {
        Some(misses) => every_miss(misses, arguments.id.as_deref(), &outcome.commands, console.out),
        None => scores(outcome, arguments, console)?,
    };
    let origin: Vec<String> = origin.iter().map(|line| console.out.faint(line)).collect();
    console.print(&format!("{}\n\n{}\n", origin.join("\n"), body.join("\n")))?;
    Ok(Exit::Passed)
}

fn scores(
    mut outcome: Outcome,
    arguments: &Arguments,
    console: Console,
) -> Result<Vec<String>, Problems> {
    let results = match &mut outcome.state {
        State::NotLoaded(problems) | State::NotMeasured(problems) => {
            return Err(std::mem::take(problems));
        }
        _ => outcome.results().ok_or_else(|| {
            Problem::new("that run measured nothing")
                .help("give `--from` the report folder of a run that scored its cases")
        })?,
    };
    let close_up = CloseUp::new(results, console.out);
    Ok(match &arguments.id {
        Some(id) => {
            let explained =
                |case| [vec![close_up.heading(case)], close_up.explained(case)].concat();
            let cases = find_cases(results, id, arguments)?;
            cases.into_iter().map(explained).collect::<Vec<_>>().join(&String::new())
        }
        None => changes::list(close_up, &outcome, arguments),
    })
}

/// The id of a conversation stands for all its turns.
fn find_cases<'a>(
    results: &'a Results,
    id: &str,
    arguments: &Arguments,
) -> Result<Vec<&'a CaseOutcome>, Problem> {
    let turns = (1..).map_while(|turn| results.case(&format!("{id}/{turn}")));
    let cases = results.case(id).map_or_else(|| turns.collect(), |case| vec![case]);
    Some(cases).filter(|cases| !cases.is_empty()).ok_or_else(|| {
        let ids = || results.cases.iter().map(|case| case.id.as_str());
        let help = match nearest(id, ids()).or_else(|| ids().find(|known| known.contains(id))) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("see its cases with `{} --cases`", arguments.command()),
        };
        Problem::new(format!("that run has no case `{id}`")).help(help)
    })
}
