//! `evalgate accept`.

use std::path::{Component, Path, PathBuf};

use super::paths::needs_cargo;
use super::stale::{Source, why_stale};
use super::{Console, Exit, Paths};
use crate::baseline::{Column, Scores, Stored, Unmerged, read_file};
use crate::cassette;
use crate::commands::{argument, cargo_test};
use crate::disk::{path_within, project_root};
use crate::error::{Place, Problem, Problems, portable};
use crate::report::folder::{Folder, Origin};
use crate::suite::{Found, Search, with_entry};
use crate::text::{counted, plain};

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    paths: Paths,
    /// Accept what a CI run proposed and recorded, from its report folder
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

/// A file that may hold a proposal for a suite, or a folder with what was recorded for it.
struct Waiting {
    found: Found,
    file: PathBuf,
    source: Source,
}

pub(super) fn accept(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let (mut problems, mut accepted) = (Problems::default(), 0);
    let beside = |found: &Found| Waiting {
        found: found.clone(),
        file: found.store().proposal,
        source: Source { basis: found.store().basis(), merged: None },
    };
    let (proposals, suites) = match &arguments.from {
        Some(folder) => {
            let (folder, paths) = (Folder(folder), &arguments.paths);
            let proposed = with_suites(folder.proposals()?, "proposal", paths, &mut problems)?;
            let recorded = with_suites(folder.cassettes()?, "recording", paths, &mut problems)?;
            // A baseline is of no use without the responses that it rests on, so a fault ends it here.
            for Waiting { found, file, .. } in recorded {
                let own = found.cassette_folder();
                if let files @ 1.. = cassette::install(&file, &own)? {
                    let (own, files) = (plain(&portable(&own)), counted(files, "case"));
                    console.print(&format!("accepted {own} ({files} changed)\n"))?;
                    accepted += 1;
                }
            }
            (proposed, Vec::new())
        }
        None => {
            let suites = arguments.paths.search()?.find()?;
            (suites.iter().map(beside).collect(), suites)
        }
    };
    let renewal = match arguments.from {
        Some(_) => "check out what CI ran, or push this branch and accept its next run",
        None => "run the suite again for a new proposal",
    };
    for waiting in proposals {
        let file = &waiting.file;
        let proposal = match read_file(file, &Place::file(file)) {
            Stored::Missing if arguments.from.is_none() => continue,
            Stored::Missing => Err(Problem::at(&Place::file(file), "this proposal is missing")
                .help("download the whole folder")),
            Stored::Found(proposal) => Ok(proposal),
            Stored::Damaged(problem) | Stored::Unmerged(Unmerged { problem, .. }) => {
                Err(problem.help(renewal))
            }
            Stored::Newer(problem) => Err(problem),
        };
        let account = problems.keep(proposal).map(|proposal| install(&waiting, &proposal, renewal));
        if let Some(account) = account.and_then(|account| problems.keep(account)) {
            console.print(&account)?;
            accepted += 1;
        }
    }
    if accepted == 0 && problems.is_empty() {
        console.print("nothing to accept: no snapshot was proposed. A run proposes one when there is a change to keep or a merge to resolve.\n")?;
        for command in commands_to_run(&suites, &arguments.paths) {
            console.print(&format!("  {}\n", console.out.action(command)))?;
        }
    }
    problems.or(Exit::Passed)
}

/// Gives one command for the suites that the binary can run, and one for those that need a harness.
fn commands_to_run(suites: &[Found], paths: &Paths) -> Vec<String> {
    let (for_cargo, for_binary): (Vec<&Found>, Vec<&Found>) =
        suites.iter().partition(|it| needs_cargo(it));
    // Without the option, a run of live suites alone would measure nothing.
    let if_live = |suites: &[&Found], option| {
        if suites.iter().all(|it| it.says_live()) { option } else { "" }
    };
    let named: Vec<String> = match for_cargo.is_empty() {
        true => paths.paths.iter().map(|path| portable(path)).collect(),
        false => for_binary.iter().map(|found| found.as_typed()).collect(),
    };
    let named: String = named.iter().map(|path| format!(" {}", argument(path))).collect();
    let binary = for_binary
        .first()
        .map(|_| format!("evalgate run{named}{}", if_live(&for_binary, " --live")));
    let cargo = for_cargo.first().map(|found| {
        format!("{}{}", if_live(&for_cargo, "EVALGATE_LIVE=1 "), cargo_test(&found.path))
    });
    binary.into_iter().chain(cargo).collect()
}

/// Each proposal or recording of a report folder, with its suite in this checkout.
fn with_suites(
    filed: Vec<(Origin, PathBuf)>,
    what: &str,
    paths: &Paths,
    problems: &mut Problems,
) -> Result<Vec<Waiting>, Problems> {
    let (root, is_chosen) = (project_root(), !paths.paths.is_empty());
    let here = match paths.search()?.find() {
        // The suites may be outside the usual places.
        Err(_) if !is_chosen => Vec::new(),
        found => found?,
    };
    let mut proposals = Vec::new();
    for (origin, file) in filed {
        let at_path = (here.iter().filter(|found| found.entry_name() == origin.entry.as_deref()))
            .find(|found| path_within(&root, &found.path).as_ref() == Some(&origin.path))
            .cloned();
        let elsewhere = suite_in(&root, &origin);
        let by_name =
            || here.iter().find(|found| found.name == origin.name && elsewhere.is_none()).cloned();
        match at_path.or_else(by_name).or(elsewhere.clone().filter(|_| !is_chosen)) {
            Some(found) => {
                let source = Source { basis: origin.basis, merged: origin.merged };
                proposals.push(Waiting { found, file, source });
            }
            None if is_chosen => {}
            None => {
                let path = with_entry(&portable(&origin.path), origin.entry.as_deref());
                let message = format!("there is a {what} for `{path}`, and no such suite here");
                problems.push(Problem::new(message).help("check out the branch that CI ran"));
            }
        }
    }
    Ok(proposals)
}

/// A report folder comes from elsewhere, so its paths may lead only to a suite inside the checkout.
fn suite_in(root: &Path, origin: &Origin) -> Option<Found> {
    let stays_inside = origin.path.components().all(|part| matches!(part, Component::Normal(_)));
    let is_yaml = origin.path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    let path =
        Some(root.join(&origin.path)).filter(|path| stays_inside && is_yaml && path.is_file())?;
    let suites = Search::paths(&[path]).ok()?.find().ok()?;
    suites.into_iter().find(|found| found.entry_name() == origin.entry.as_deref())
}

/// Makes `proposal` the baseline, and says what that changed. `renewal` says how to get another.
fn install(waiting: &Waiting, proposal: &Scores, renewal: &str) -> Result<String, Problems> {
    let (Waiting { found, file, source }, store) = (waiting, waiting.found.store());
    let before = match store.load() {
        Stored::Found(before) => before,
        _ => Scores::default(),
    };
    if before != *proposal
        && let Some(why) = why_stale(found, proposal, source)?
    {
        let message = format!("the proposal for `{}` is stale: {why}", found.name);
        return Err(Problem::at(&Place::file(file), message).help(renewal).into());
    }
    store.record(proposal)?;
    let line = |(index, column): (usize, &Column)| {
        let earlier = before.column(&column.name).and_then(|earlier| before.value(earlier));
        let earlier = earlier.map_or(String::new(), |earlier| format!("{earlier:.3} → "));
        let now = proposal.value(index).unwrap_or_default();
        format!("  {} {earlier}{now:.3}\n", plain(&column.name))
    };
    let lines: String = proposal.columns.iter().enumerate().map(line).collect();
    let (file, cases) = (plain(&portable(&store.snapshot)), counted(proposal.rows.len(), "case"));
    Ok(format!("accepted {file} ({cases})\n{lines}"))
}
