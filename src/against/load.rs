//! Loading a suite under the gate that the ref has for it.

use std::cell::RefCell;
use std::collections::HashSet;

use super::rules::{Rules, impose};
use super::{RefBaseline, Reference, files};
use crate::baseline::{Stored, read_file};
use crate::dataset::read_yaml;
use crate::disk::SuiteFolder;
use crate::error::{Place, Problem, Problems};
use crate::outcome::State;
use crate::suite::{self, Found, Registry, Search, Suite};

/// How a change that `--against` blocks gets merged all the same.
pub(crate) const HOW_TO_OVERRULE: &str = "a maintainer approves it, and CI runs without `--against` (with evalgate's action, by the label `evalgate-accept`)";

/// What the ref holds a suite to. The default is that of a run without `--against`.
#[derive(Default)]
pub(crate) struct RefGate {
    pub baseline: Option<RefBaseline>,
    /// How the branch's rules are looser than the ref's.
    pub loosened: Vec<String>,
}

/// The suite as the ref has it.
enum Earlier {
    Absent,
    /// Neither its file nor any file that it names has changed.
    Same,
    Unreadable,
    Different {
        suite: Box<Suite>,
        is_whole: bool,
    },
}

/// The branch's suite with the ref's settings, or the state that it ends in without running.
pub(crate) fn load(
    reference: &Reference,
    found: &Found,
    registry: Registry<'_>,
    runs_live: bool,
) -> Result<(Suite, RefGate), State> {
    let name = &reference.name;
    let refuse = |message: String| {
        let help = format!("put it back; or, if this is intended, {HOW_TO_OVERRULE}");
        State::NotMeasured(Problem::at(&Place::file(&found.path), message).help(help).into())
    };
    if Found::is_gone(&found.path, found.entry_name()) {
        let how = match (found.path.exists(), &found.entry) {
            (false, _) => "removed or moved it",
            (true, Some(_)) => "took its entry out of the `matrix`",
            (true, None) => "made a `matrix` of it, whose entries have no baseline there",
        };
        return Err(refuse(format!("this suite is on {name}, and this branch {how}")));
    }
    let (mut suite, earlier) = load_both(reference, found, registry).map_err(State::NotLoaded)?;
    let only_own =
        Problem::new(format!("{name} has no baseline for this suite, so the branch's own is used"));
    let mut gate = RefGate::default();
    match earlier {
        Earlier::Absent => {
            suite.warnings.extend(suite.has_baseline().then_some(only_own));
            return Ok((suite, gate));
        }
        Earlier::Same if suite.snapshot.is_none() => return Ok((suite, gate)),
        Earlier::Same => {}
        // The branch may be what mends it.
        Earlier::Unreadable => suite.warnings.push(Problem::new(format!(
            "the suite does not parse on {name}, so this branch's own settings apply"
        ))),
        Earlier::Different { suite: theirs, .. } if suite.live && !runs_live && !theirs.live => {
            return Err(refuse(format!(
                "this suite is `live` here and not on {name}, so it would go unjudged"
            )));
        }
        Earlier::Different { suite: theirs, is_whole } => {
            gate.loosened = Rules::of(&suite).looser_than(&Rules::of(&theirs), is_whole);
            impose(&theirs, &mut suite);
            // Without a baseline there is no `snapshot` test to say so after the run.
            if !suite.has_baseline() && !gate.loosened.is_empty() {
                let ways = gate.loosened.join("; ");
                return Err(refuse(format!("this branch loosens the gate of {name}: {ways}")));
            } else if theirs.snapshot.is_none() {
                return Ok((suite, gate));
            }
        }
    }
    let snapshot = found.store().snapshot;
    let copy = reference.file(&snapshot).map_err(|problem| State::NotLoaded(problem.into()))?;
    match copy.map_or(Stored::Missing, |copy| read_file(&copy, &reference.place(&snapshot))) {
        Stored::Found(scores) => match suite.lacks_replies(&scores) {
            Some(lack) => gate
                .loosened
                .push(format!("the baseline on {name} {lack}, so the branch's own is used")),
            None => gate.baseline = Some(RefBaseline::new(name, scores)),
        },
        Stored::Missing => suite.warnings.extend(suite.has_baseline().then_some(only_own)),
        Stored::Damaged(problem) => {
            let help = format!("if this branch mends it: {HOW_TO_OVERRULE}");
            return Err(State::NotMeasured(problem.help(help).into()));
        }
        Stored::Newer(problem) => return Err(State::NotMeasured(problem.into())),
    }
    Ok((suite, gate))
}

/// Loads the branch's suite and the ref's with the same loader.
fn load_both(
    reference: &Reference,
    found: &Found,
    registry: Registry<'_>,
) -> Result<(Suite, Earlier), Problems> {
    let (path, named) = (found.folder(), RefCell::new(Vec::<String>::new()));
    let note = |pattern: &str| {
        named.borrow_mut().push(pattern.into());
        None
    };
    let ours = suite::load_in(SuiteFolder { path, redirect: &note }, found, registry)?;
    // `faq.yml` renamed to `faq.eval.yaml` is still the same suite, with the same snapshot.
    let mut spellings = std::iter::once(found.path.clone()).chain(found.twins());
    let Some(file) = spellings.find_map(|path| reference.file(&path).transpose()).transpose()?
    else {
        return Ok((ours, Earlier::Absent));
    };
    // Datasets can be large, and most branches leave them as they are.
    if file == found.path && files::are_unchanged(reference, path, &named.borrow())? {
        return Ok((ours, Earlier::Same));
    }
    let faults = RefCell::new(Problems::default());
    let redirect =
        |pattern: &str| faults.borrow_mut().keep(files::copies(reference, path, pattern))?;
    let folder = SuiteFolder { path, redirect: &redirect };
    let root = read_yaml(&file);
    let is_new = |root: &_| found.suites_in(root).iter().all(|it| it.name != found.name);
    if root.as_ref().is_ok_and(is_new) {
        return Ok((ours, Earlier::Absent));
    }
    let earlier = match root.and_then(|root| suite::load_earlier(folder, found, &root, registry)) {
        Ok((suite, is_whole)) => Earlier::Different { suite: Box::new(suite), is_whole },
        Err(_) => Earlier::Unreadable,
    };
    faults.take().or((ours, earlier))
}

/// The suites that the ref has and `present` does not.
pub(crate) fn removed(
    reference: &Reference,
    search: &Search,
    present: &[Found],
) -> Result<Vec<Found>, Problem> {
    let mut snapshots: HashSet<_> = present.iter().map(|found| found.store().snapshot).collect();
    let paths: HashSet<_> = present.iter().map(|found| &found.path).collect();
    let mut removed = Vec::new();
    for start in search.starts() {
        let files = reference.list(&start)?;
        let (files, whole): (Vec<_>, Vec<_>) = (files.into_iter())
            .filter_map(|file| search.suite_at(&file.path).map(|found| (file, found)))
            .filter(|(file, found)| file.is_changed || !paths.contains(&found.path))
            .unzip();
        for (copy, file) in reference.check_out(&files)?.iter().zip(whole) {
            let earlier = read_yaml(copy).map_or(vec![file.clone()], |root| file.suites_in(&root));
            removed.extend(earlier.into_iter().filter(|found| {
                search.takes(&found.path, found.entry_name())
                    && snapshots.insert(found.store().snapshot)
            }));
        }
    }
    Ok(removed)
}
