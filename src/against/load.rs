//! Loading a suite under the gate that the ref has for it.

use std::path::PathBuf;

use super::cases::{RefCases, follow_renames, match_cases};
use super::earlier::{Earlier, Version, load_both};
use super::rules::{Rules, impose};
use super::{RefBaseline, Reference, checkers, unasked};
use crate::baseline::{Scores, Stored, Unmerged, read_file};
use crate::case::Digest;
use crate::error::{Place, Problem};
use crate::outcome::{Approval, Opponent, State};
use crate::suite::{Container, Found, Registry, Suite};

/// What the run's options allow.
#[derive(Clone, Copy)]
pub(crate) struct Permits<'a> {
    pub runs_live: bool,
    /// The names of the suites under `--approve`.
    pub approved: &'a [String],
}

/// The ref's requirements for a suite. The default is for a run without `--against`.
#[derive(Default)]
pub(crate) struct RefGate {
    pub baseline: Option<RefBaseline>,
    /// What the branch has changed in the suite that a maintainer must approve.
    pub loosened: Vec<String>,
    pub cases: RefCases,
    /// For a suite with a `preference`, the ref's baseline whose outputs it compares with.
    pub opponent: Option<(Opponent, Scores)>,
    /// Where to read each file of the ref's cassette.
    pub cassette: Vec<PathBuf>,
    /// If a maintainer has approved the suite, none of the ref's rules apply.
    pub approval: Option<Approval>,
}

/// How a change that `--against` blocks gets merged all the same.
pub(crate) fn how_to_approve(suite: &str) -> String {
    format!(
        "a maintainer approves it with `--approve {}` (EVALGATE_APPROVE; with evalgate's action, by the label `{LABEL_START}{}`)",
        crate::commands::argument(suite),
        name_in_label(suite)
    )
}

const LABEL_START: &str = "evalgate-accept:";

/// A label on GitHub has at most 50 characters, and commas divide the names that are approved. A name
/// that does not fit is cut, and ends in a digest.
fn name_in_label(suite: &str) -> String {
    const ROOM: usize = 50 - LABEL_START.len();
    if suite.chars().count() <= ROOM && !suite.contains(',') {
        return suite.into();
    }
    let digest = format!("-{:06x}", Digest::default().add(suite).finish() >> 24);
    let start = suite.chars().filter(|&letter| letter != ',').take(ROOM - digest.len());
    start.chain(digest.chars()).collect()
}

fn is_approved_as(found: &Found, name: &str) -> bool {
    found.is_called(name) || name_in_label(&found.name) == name
}

/// A warning for each approved name that is no suite's. In a workspace it may be another crate's.
#[cfg(feature = "cli")]
pub(crate) fn unknown_approvals(suites: &[Found], approved: &[String]) -> Vec<Problem> {
    let names = || suites.iter().map(|found| found.name.as_str());
    let unknown =
        approved.iter().filter(|name| !suites.iter().any(|found| is_approved_as(found, name)));
    let message = |name| format!("no suite here is called `{name}`, so approving it does nothing");
    unknown.map(|name| Problem::new(message(name)).suggest(name, names())).collect()
}

/// The approval to report for a suite that ends as [`State::Removed`].
pub(crate) fn approval_of_removal(reference: &Reference) -> Approval {
    Approval { against: reference.name.clone(), waived: vec!["the suite is removed".into()] }
}

/// The branch's suite with the ref's settings, or the state that it ends in without running.
pub(crate) fn load(
    reference: &Reference,
    found: &Found,
    registry: Registry<'_>,
    permits: Permits<'_>,
) -> Result<(Suite, RefGate), State> {
    let (name, is_approved) =
        (&reference.name, permits.approved.iter().any(|name| is_approved_as(found, name)));
    let refuse = |message: String| {
        let help = format!("put it back; or, if this is intended, {}", how_to_approve(&found.name));
        State::NotMeasured(Problem::at(&Place::file(&found.path), message).help(help).into())
    };
    if let Some(message) = removal(found, name) {
        return Err(if is_approved { State::Removed } else { refuse(message) });
    }
    let (mut suite, earlier) = load_both(reference, found, registry).map_err(State::NotLoaded)?;
    let (mut gate, fault) = compare(reference, &mut suite, earlier.as_ref())
        .map_err(|it| State::NotLoaded(it.into()))?;
    if is_approved {
        gate.loosened.extend(fault.map(|problem| format!("on {name}, {}", problem.message)));
        let waived = unasked::waived(&suite, gate.baseline.as_ref(), &gate.cases, gate.loosened);
        let approval = Approval { against: name.clone(), waived };
        return Ok((suite, RefGate { approval: Some(approval), ..RefGate::default() }));
    } else if let Some(problem) = fault {
        return Err(State::NotMeasured(problem.into()));
    }
    let is_unasked = suite.live && !permits.runs_live;
    if let Some(Earlier { version: Version::Different(theirs), .. }) = &earlier {
        if is_unasked && !theirs.live {
            return Err(refuse(format!(
                "this suite is `live` here and not on {name}, so it would go unjudged"
            )));
        }
        impose(theirs, &mut suite);
    }
    if let Some(of_ref) = gate.baseline.as_ref().filter(|_| is_unasked) {
        gate.loosened = match suite.baseline() {
            Stored::Found(committed) => {
                let weakened = unasked::weakened(&suite, &committed, of_ref, &gate.cases);
                let unchecked = unasked::unchecked(&suite, &committed, &gate.cases);
                let unjudged = unasked::unjudged(&suite, &committed, gate.opponent.as_ref());
                [weakened.after(gate.loosened), unchecked, unjudged].concat()
            }
            Stored::Missing => [gate.loosened, vec!["its baseline is gone".into()]].concat(),
            _ if !reference.has_changed(&found.store().snapshot) => gate.loosened,
            _ => [gate.loosened, vec!["its baseline cannot be used".into()]].concat(),
        };
    }
    // Without a run or a baseline there is no `snapshot` test to say so later.
    if (is_unasked || !suite.has_baseline()) && !gate.loosened.is_empty() {
        return Err(refuse(format!(
            "this branch loosens the gate of {name}: {}",
            gate.loosened.join("; ")
        )));
    }
    Ok((suite, gate))
}

fn baseline_on(reference: &Reference, found: &Found) -> Result<Stored, Problem> {
    Ok(match reference.file(&found.store().snapshot)? {
        Some(file) => read_file(&reference.copy_of(&file)?, &reference.place(&file.path)),
        None => Stored::Missing,
    })
}

/// How the branch has removed a suite of the ref called `name`, if it has.
fn removal(found: &Found, name: &str) -> Option<String> {
    let how = match (found.removed_with, &found.entry) {
        (Some(Container::Submodule), _) => {
            return Some(format!(
                "this submodule may hold suites on {name}, and this branch removed it, or changed it and has not checked it out"
            ));
        }
        (Some(Container::Member), _) => "took its crate out of the workspace",
        _ if !Found::is_gone(&found.path, found.entry_name()) => return None,
        _ if !found.path.exists() => "removed or moved it",
        (None, Some(_)) => "took its entry out of the `matrix`",
        (None, None) => "made a `matrix` of it, whose entries have no baseline there",
    };
    Some(format!("this suite is on {name}, and this branch {how}"))
}

/// The ref's gate, and the fault of its baseline if that cannot be read. Adds to the suite's warnings.
fn compare(
    reference: &Reference,
    suite: &mut Suite,
    earlier: Option<&Earlier>,
) -> Result<(RefGate, Option<Problem>), Problem> {
    let (name, mut gate) = (&reference.name, RefGate::default());
    let theirs = match earlier.map(|earlier| &earlier.version) {
        Some(Version::Different(theirs)) => {
            Some((&**theirs, match_cases(&theirs.cases, &suite.cases)))
        }
        // The branch may fix a suite that is broken on the ref.
        Some(Version::Unreadable) => {
            let message =
                format!("the suite does not parse on {name}, so this branch's own settings apply");
            suite.warnings.push(Problem::new(message));
            None
        }
        Some(Version::Same) | None => None,
    };
    if let Some((theirs, matches)) = &theirs {
        gate.loosened = Rules::of(suite).looser_than(&Rules::of(theirs), matches);
        gate.cases = RefCases::new(theirs, suite, matches);
    }
    if let Some(earlier) = earlier.filter(|_| suite.cassette.is_some()) {
        gate.cassette = reference.check_out(&reference.list(&earlier.found.cassette_folder())?)?;
    }
    let their_suite = theirs.as_ref().map_or(&*suite, |(theirs, _)| theirs);
    if let Some(Earlier { found, .. }) = earlier {
        let edited =
            checkers::edited(reference, their_suite, [found.folder(), suite.found.folder()])?;
        gate.loosened
            .extend(edited.iter().map(|file| format!("`{file}`, which a checker runs, is edited")));
    }
    if their_suite.snapshot.is_none()
        && earlier.is_some_and(|it| !matches!(it.version, Version::Unreadable))
    {
        return Ok((gate, None));
    }
    if let Some(earlier) = earlier.filter(|_| suite.preferences().next().is_some()) {
        let first = earlier.first_entry.as_ref();
        let stored = baseline_on(reference, first.unwrap_or(&earlier.found))?;
        gate.opponent = stored.scores().map(|scores| {
            let mut scores = their_suite.merged_baseline(vec![scores.clone()]);
            if let Some((theirs, matches)) = &theirs {
                follow_renames(&mut scores, &theirs.cases, &suite.cases, matches);
            }
            let entry = first.and_then(Found::entry_name).map(Into::into);
            (Opponent { of_ref: Some(name.clone()), entry }, scores)
        });
    }
    let stored = earlier.map_or(Ok(Stored::Missing), |it| baseline_on(reference, &it.found))?;
    let mut scores = match stored {
        Stored::Found(scores) => their_suite.merged_baseline(vec![scores]),
        // What a merge did to the ref's file is not this branch's doing, and accepting mends it.
        Stored::Unmerged(Unmerged { versions, .. }) => their_suite.merged_baseline(versions),
        Stored::Missing => {
            let message =
                format!("{name} has no baseline for this suite, so the branch's own is used");
            suite.warnings.extend(suite.has_baseline().then(|| Problem::new(message)));
            return Ok((gate, None));
        }
        Stored::Damaged(problem) => {
            let help = format!("if this branch mends it: {}", how_to_approve(&suite.found.name));
            return Ok((gate, Some(problem.help(help))));
        }
        Stored::Newer(problem) => return Ok((gate, Some(problem))),
    };
    if let Some((theirs, matches)) = &theirs {
        follow_renames(&mut scores, &theirs.cases, &suite.cases, matches);
    }
    let edited = gate.cases.edited.keys().map(|&case| suite.cases[case].id.clone()).collect();
    match suite.lacks_replies(&scores) {
        Some(lack) => gate
            .loosened
            .push(format!("the baseline on {name} {lack}, so the branch's own is used")),
        None => gate.baseline = Some(RefBaseline::new(name, scores, edited)),
    }
    Ok((gate, None))
}
