//! Finding a run to explain without paying for one.

use std::path::{Path, PathBuf};

use super::Arguments;
use crate::baseline::Outputs;
use crate::case::Reply;
use crate::cli::one_suite;
use crate::disk::{path_within, project_root};
use crate::error::{Problem, Problems, listed, portable};
use crate::metric::{Role, Scheduling};
use crate::outcome::{Outcome, State};
use crate::report::folder::{Filed, Folder};
use crate::run::{
    Snapshot, UnpaidRun, compare_snapshots, is_free, last_runs, or_variable, user_cache,
};
use crate::suite::{self, Registry, Suite, SuiteMetric, with_entry};
use crate::text::{plain, thousands};

pub(super) struct Sourced {
    pub outcome: Outcome,
    /// Which run this is, in lines for the reader.
    pub origin: Vec<String>,
}

impl From<UnpaidRun> for Sourced {
    fn from(UnpaidRun { outcome, origin }: UnpaidRun) -> Self {
        Self { outcome, origin: vec![format!("From {origin}.")] }
    }
}

pub(super) fn find(arguments: &Arguments) -> Result<Sourced, Problems> {
    if let Some(folder) = &arguments.from {
        return Ok(from_folder(folder, &arguments.suite)?);
    }
    let found = one_suite::find(&arguments.suite)?;
    let last_runs = last_runs(user_cache())?;
    let miss = || {
        let origin = vec!["From the last run.".into()];
        last_runs.miss(&found).map(|outcome| Sourced { outcome, origin })
    };
    let suite = match suite::load(&found, Registry::Unknown) {
        Ok(suite) if is_free(&suite) => return Ok(UnpaidRun::run_again(suite, false)?.into()),
        Ok(suite) => suite,
        // Its metrics may be a harness's own, or it may be half edited.
        Err(problems) => {
            let fault =
                format!("The suite does not load here: {}", plain(problems.first_message()));
            let mut last = match miss() {
                Some(miss) => miss,
                None => UnpaidRun::last(&found, &last_runs)?.ok_or(problems)?.into(),
            };
            last.origin.push(fault);
            return Ok(last);
        }
    };
    let folder: Option<PathBuf> = or_variable(None, "EVALGATE_REPORT_DIR")?;
    let filed = folder.and_then(|folder| from_folder(&folder, &arguments.suite).ok());
    let has_content =
        |it: &Sourced| it.outcome.results().is_some() || it.outcome.misses().is_some();
    if let Some(sourced) = filed.filter(has_content).or_else(miss) {
        return Ok(sourced);
    }
    match UnpaidRun::last(&found, &last_runs)? {
        Some(last) => Ok(last.into()),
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

fn from_snapshots(suite: &Suite, arguments: &Arguments) -> Result<Sourced, Problems> {
    let store = suite.found.store();
    let proposal = one_suite::snapshot(&store.proposal)?;
    let baseline = one_suite::snapshot(&store.snapshot)
        .map(|it| it.map(|scores| suite.merged_baseline(vec![scores])))
        .or_else(|damage| proposal.as_ref().map(|_| None).ok_or(damage))?;
    let before = baseline.as_ref().map(|scores| Snapshot { path: &store.snapshot, scores });
    let shown = |path: &Path| plain(&portable(path));
    let advice = format!(
        "run the suite on this machine, or read CI's report folder with `{} --from DIR`",
        arguments.command()
    );
    let kept = match suite.outputs {
        Outputs::None => "no outputs".into(),
        outputs => format!("{} characters of each output", thousands(outputs.limit())),
    };
    let (mut outcome, origin) = if let Some(scores) = &proposal {
        let source = format!("From the proposal {}, which keeps {kept}.", shown(&store.proposal));
        let outcome =
            compare_snapshots(before, Snapshot { path: &store.proposal, scores }, Some(suite));
        (outcome, vec![source, format!("For whole outputs, {advice}.")])
    } else if let Some(baseline) = before {
        let file = shown(&store.snapshot);
        let source = format!(
            "This is the baseline {file}, not the last run: none is kept, and no proposal is waiting."
        );
        let outcome = compare_snapshots(None, baseline, Some(suite));
        (outcome, vec![source, format!("To explain a run, {advice}.")])
    } else {
        let name = &suite.found.name;
        let message =
            format!("no run of `{name}` is stored, and `explain` does not call its target");
        return Err(Problem::new(message).help(advice).into());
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
                && declared.metric.signature() == metric.signature.text
                && declared.covers[position]
        };
        let Some(declared) = suite.metrics.iter().find(is_same) else { continue };
        if declared.metric.scheduling() != Scheduling::Pure
            || declared.metric.role() != Role::Answer
        {
            continue;
        }
        let score = declared.metric.score(&suite.cases[position], &reply).ok();
        notes.extend(score.and_then(|score| Some((index, score.note?))));
    }
    stored.now.notes = notes.into();
    Some(())
}
