//! `evalgate accept`.

use std::path::{Component, Path, PathBuf};

use super::paths::needs_cargo;
use super::{Console, Exit, Paths};
use crate::baseline::{Column, Scores, Store, Stored, Unmerged, read_file};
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
    /// Accept what a CI run proposed, from its report folder
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
}

pub(super) fn accept(arguments: &Arguments, console: Console) -> Result<Exit, Problems> {
    let (mut problems, mut accepted) = (Problems::default(), 0);
    let waiting = |found: &Found| (found.store(), found.store().proposal);
    let (proposals, suites) = match &arguments.from {
        Some(folder) => (proposed_in(folder, &arguments.paths, &mut problems)?, Vec::new()),
        None => {
            let suites = arguments.paths.search()?.find()?;
            (suites.iter().map(waiting).collect(), suites)
        }
    };
    for (store, file) in proposals {
        let proposal = match read_file(&file, &Place::file(&file)) {
            Stored::Missing if arguments.from.is_none() => continue,
            Stored::Missing => Err(Problem::at(&Place::file(&file), "this proposal is missing")
                .help("download the whole folder")),
            Stored::Found(proposal) => Ok(proposal),
            Stored::Damaged(problem) | Stored::Unmerged(Unmerged { problem, .. }) => {
                Err(problem.help("run the suite again for a new proposal"))
            }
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
        console.print("nothing to accept: no snapshot was proposed. A run proposes one when there is a change to keep or a merge to resolve.\n")?;
        for command in commands_to_run(&suites, &arguments.paths) {
            console.print(&format!("  {}\n", console.out.action(command)))?;
        }
    }
    problems.or(Exit::Passed)
}

/// One for the suites that the binary can run, and one for those that only a harness can.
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

/// Each proposal of a report folder, with the store of its suite in this checkout.
fn proposed_in(
    folder: &Path,
    paths: &Paths,
    problems: &mut Problems,
) -> Result<Vec<(Store, PathBuf)>, Problems> {
    let (root, is_chosen) = (project_root(), !paths.paths.is_empty());
    let here = match paths.search()?.find() {
        // The suites may be outside the usual places.
        Err(_) if !is_chosen => Vec::new(),
        found => found?,
    };
    let mut proposals = Vec::new();
    for (origin, file) in Folder(folder).proposals()? {
        let at_path = (here.iter().filter(|found| found.entry_name() == origin.entry.as_deref()))
            .find(|found| path_within(&root, &found.path).as_ref() == Some(&origin.path))
            .cloned();
        let elsewhere = suite_in(&root, &origin);
        let by_name =
            || here.iter().find(|found| found.name == origin.name && elsewhere.is_none()).cloned();
        match at_path.or_else(by_name).or(elsewhere.clone().filter(|_| !is_chosen)) {
            Some(found) => proposals.push((found.store(), file)),
            None if is_chosen => {}
            None => {
                let path = with_entry(&portable(&origin.path), origin.entry.as_deref());
                let message = format!("there is a proposal for `{path}`, and no such suite here");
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

/// Makes `proposal` the baseline, and says what that changed.
fn install(store: &Store, proposal: &Scores) -> Result<String, Problem> {
    let before = match store.load() {
        Stored::Found(before) => before,
        _ => Scores::default(),
    };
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
