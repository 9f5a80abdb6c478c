//! Finding a run to explain without paying for one.

use std::path::{Path, PathBuf};

use super::Arguments;
use crate::baseline::{Outputs, Update};
use crate::case::Reply;
use crate::cli::one_suite;
use crate::disk::{path_within, project_root};
use crate::error::{Problem, Problems, listed, portable};
use crate::metric::{Role, Scheduling};
use crate::outcome::{Outcome, State};
use crate::report::argument;
use crate::report::folder::{Filed, Folder};
use crate::run::{Options, Prepared, ReplySource, Snapshot, compare_snapshots, or_variable};
use crate::suite::{Registry, Suite, SuiteMetric, with_entry};
use crate::target::CallKind;
use crate::text::{plain, thousands};

pub(super) struct Sourced {
    pub outcome: Outcome,
    /// Which run this is, in lines for the reader.
    pub origin: Vec<String>,
}

pub(super) fn find(arguments: &Arguments) -> Result<Sourced, Problems> {
    if let Some(folder) = &arguments.from {
        return Ok(from_folder(folder, &arguments.suite)?);
    }
    let suite = one_suite::load(&arguments.suite)?;
    if is_free(&suite) {
        return run_again(suite);
    }
    let folder: Option<PathBuf> = or_variable(None, "EVALGATE_REPORT_DIR")?;
    let filed = folder.and_then(|folder| from_folder(&folder, &arguments.suite).ok());
    match filed.filter(|filed| filed.outcome.results().is_some()) {
        Some(filed) => Ok(filed),
        None => from_snapshots(&suite, arguments),
    }
}

/// The suite need not be on this machine, nor load there.
fn from_folder(folder: &Path, typed: &Path) -> Result<Sourced, Problem> {
    let mut filed = Folder(folder).read()?;
    let of_entry =
        |path: PathBuf, entry: Option<&str>| PathBuf::from(with_entry(&portable(&path), entry));
    let path_of = |Filed { prefix, outcome, .. }: &Filed| {
        of_entry(prefix.join(outcome.file.path()), outcome.entry_name())
    };
    let here = one_suite::find(typed).ok().and_then(|found| {
        Some(of_entry(path_within(&project_root(), &found.path)?, found.entry_name()))
    });
    let is_named =
        |filed: &Filed| filed.outcome.name == portable(typed) || path_of(filed).ends_with(typed);
    let is_only = filed.iter().filter(|filed| is_named(filed)).count() == 1;
    let position = filed.iter().position(|filed| Some(path_of(filed)) == here);
    let Some(position) = position.or_else(|| filed.iter().position(is_named).filter(|_| is_only))
    else {
        let known = listed(filed.iter().map(|filed| portable(&path_of(filed))));
        let message =
            format!("`{}` names no single suite in `{}`", portable(typed), portable(folder));
        return Err(Problem::new(message).help(format!("use one of {known}")));
    };
    let origin = vec![format!("From the run that wrote {}.", plain(&portable(folder)))];
    Ok(Sourced { outcome: filed.swap_remove(position).outcome, origin })
}

fn is_free(suite: &Suite) -> bool {
    let mut targets = [&suite.target, &suite.rival].into_iter().flatten();
    !suite.live
        && suite.unseen_cases.is_none()
        && targets.all(|target| target.call_kind() <= CallKind::BuiltIn)
        && suite.metrics.iter().all(is_pure)
}

/// Whether it scores without a judge, a model or a program of the user's.
fn is_pure(declared: &SuiteMetric) -> bool {
    declared.metric.scheduling() == Scheduling::Pure
}

fn run_again(suite: Suite) -> Result<Sourced, Problems> {
    // A folder of its own leaves the journal of an interrupted run as it is.
    let scratch = tempfile::tempdir().map_err(|error| {
        Problem::new(format!("cannot make a temporary folder: {error}")).help("check TMPDIR")
    })?;
    let options = Options {
        update: Update::Nothing,
        live: false,
        replies: ReplySource::Fresh,
        collect: None,
        scratch: scratch.path().into(),
        against: None,
        approved: Vec::new(),
        report_dir: None,
        prints_page: false,
        finished: Default::default(),
    };
    let found = suite.found.clone();
    drop(suite);
    let outcome = Prepared::new(found, Registry::Binary, &options).run(&options).outcome;
    Ok(Sourced { outcome, origin: vec!["From a run just now, which wrote nothing.".into()] })
}

fn from_snapshots(suite: &Suite, arguments: &Arguments) -> Result<Sourced, Problems> {
    let store = suite.found.store();
    let proposal = one_suite::snapshot(&store.proposal)?;
    let baseline = one_suite::snapshot(&store.snapshot)
        .map(|it| it.map(|scores| suite.settled(vec![scores])))
        .or_else(|damage| proposal.as_ref().map(|_| None).ok_or(damage))?;
    let before = baseline.as_ref().map(|scores| Snapshot { path: &store.snapshot, scores });
    let shown = |path: &Path| plain(&portable(path));
    let advice = format!(
        "run the suite with EVALGATE_REPORT_DIR=DIR, then `evalgate explain {} --from DIR`",
        argument(&arguments.suite.to_string_lossy())
    );
    let kept = match suite.outputs {
        Outputs::None => "no outputs".into(),
        outputs => format!("{} characters of each output", thousands(outputs.limit())),
    };
    let (mut outcome, origin) = match (&proposal, before) {
        (Some(scores), _) => (
            compare_snapshots(before, Snapshot { path: &store.proposal, scores }, Some(suite)),
            vec![format!("From the proposal {}, which keeps {kept}.", shown(&store.proposal))],
        ),
        (None, Some(baseline)) => (
            compare_snapshots(None, baseline, Some(suite)),
            vec![
                format!(
                    "This is the baseline {}, not the last run: no proposal is waiting.",
                    shown(&store.snapshot)
                ),
                format!("To explain a run, {advice}."),
            ],
        ),
        (None, None) => {
            let message = format!(
                "no run of `{}` is stored, and `explain` does not call its target",
                suite.found.name
            );
            return Err(Problem::new(message).help(advice).into());
        }
    };
    if let Some(id) = &arguments.id {
        restore_notes(&mut outcome, suite, id);
    }
    Ok(Sourced { outcome, origin })
}

/// A snapshot keeps no notes, but a pure metric gives them again for an output that was kept whole.
fn restore_notes(outcome: &mut Outcome, suite: &Suite, id: &str) -> Option<()> {
    let State::Measured(results) = &mut outcome.state else { return None };
    let position = suite.cases.iter().position(|case| case.id == id && !suite.reads_tool_calls)?;
    let place = &suite.cases[position].place;
    let stored = results.cases.iter_mut().find(|case| case.id == id && case.place == *place)?;
    let output = stored.now.output().filter(|it| it.chars().count() <= suite.outputs.limit())?;
    let (reply, mut notes) = (Reply::new(output), Vec::new());
    for (index, metric) in results.metrics.iter().enumerate().filter(|_| stored.now.error.is_none())
    {
        let is_same = |declared: &&SuiteMetric| {
            declared.name == metric.name
                && declared.metric.signature() == metric.signature
                && declared.covers[position]
        };
        let reads_output_alone =
            |declared: &&SuiteMetric| is_pure(declared) && declared.metric.role() == Role::Answer;
        let Some(declared) = suite.metrics.iter().find(is_same).filter(reads_output_alone) else {
            continue;
        };
        let score = declared.metric.score(&suite.cases[position], &reply).ok();
        notes.extend(score.and_then(|score| Some((index, score.note?))));
    }
    stored.now.notes = notes.into();
    Some(())
}
