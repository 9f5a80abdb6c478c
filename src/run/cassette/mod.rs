//! A suite's cassette lies under its targets and its judge for the length of a run.

mod clusters;
mod findings;
mod places;

pub(super) use findings::Findings;

use std::sync::Arc;

use super::ask::cassette_of_shard;
use super::plan::Plan;
use super::{Options, ReplySource};
use crate::against::RefGate;
use crate::cassette::{Account, Cassette, Mode, Places, Session};
use crate::error::{Place, Problem, Problems};
use crate::outcome::CassetteOutcome;
use crate::suite::Suite;

/// For a suite without a cassette, it only has the calls made.
pub(super) struct CassetteStage<'a> {
    options: &'a Options,
    session: Option<Session>,
    /// That of the shards under `--from`, and this run's own once its calls are made.
    account: Account,
    /// It outlasts a run that fails, whose report needs it most.
    pub outcome: Option<CassetteOutcome>,
}

/// After a recording the calls are made once more, which shows whether it replays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    First,
    Check,
}

impl<'a> CassetteStage<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { options, session: None, account: Account::default(), outcome: None }
    }

    /// Returns what the targets and the judge are to share.
    pub fn start(
        &mut self,
        suite: &Suite,
        gate: &RefGate,
        is_whole: bool,
    ) -> Result<Option<Arc<Cassette>>, Problems> {
        let (Some(settings), options) = (&suite.cassette, self.options) else { return Ok(None) };
        let mode = options.cassette;
        let shards = places::shards(suite, options)?;
        shards.iter().for_each(|shard| self.account.add(&shard.account));
        if let Some((shard, out)) = &options.collect {
            Account::withdraw(&cassette_of_shard(suite, *shard, out));
        }
        let outcome =
            self.outcome.insert(CassetteOutcome { mode, has_failed: true, ..<_>::default() });
        let folders = places::folders(suite, settings, &shards, options)?;
        // A run of some cases leaves the journal of a whole run as it is.
        let has_journal = mode == Mode::Refresh && is_whole;
        let refreshed = if has_journal { places::refreshed(suite, options)? } else { None };
        let places = Places { of_ref: gate.cassette.clone(), refreshed, ..folders };
        let session =
            Session::start(settings, places, mode, suite.secrets.clone(), suite.run.limits())?;
        outcome.has_failed = false;
        Ok(Some(Arc::clone(&self.session.insert(session).cassette)))
    }

    /// Has `ask` make the run's calls, and brings the files to their final state. A miss fails the run,
    /// whatever else came of the calls.
    pub fn play<T>(
        &mut self,
        suite: &Suite,
        plan: &Plan,
        ask: impl Fn(Pass) -> Result<(T, Findings), Problems>,
    ) -> Result<T, Problems> {
        let asked = ask(Pass::First);
        let Some(session) = self.session.take() else { return Ok(asked?.0) };
        self.account.add(&session.account());
        let findings = asked.as_ref().map(|(_, findings)| findings);
        let check = || Ok(ask(Pass::Check)?.1);
        let fault = self.settle(&session, suite, plan, findings, check).err();
        let misses = session.misses().filter(|_| fault.is_none());
        let failure = fault.or(misses.as_ref().map(|misses| {
            let help = "record it with `--cassette record` or EVALGATE_CASSETTE=record";
            Problem::at(&Place::file(&suite.found.path), misses.summary()).help(help).into()
        }));
        let Options { cassette: mode, collect, finished, .. } = self.options;
        (self.account.mode, self.account.counts.missed) = (*mode, session.missed());
        self.outcome = Some(CassetteOutcome {
            mode: *mode,
            counts: self.account.counts,
            served: self.account.served.clone(),
            is_exported: collect.is_none() && session.has_exported(),
            has_failed: failure.is_some(),
            misses,
            drift: None,
        });
        let (value, findings) = failure.map_or(asked, Err)?;
        if let Some((shard, out)) = collect {
            self.account.write(&cassette_of_shard(suite, *shard, out))?;
        }
        if *mode == Mode::Refresh && plan.subset.is_none() && findings.errors == 0 {
            finished.add(places::journal(suite, self.options));
        }
        Ok(value)
    }

    /// Fails for anything but a miss.
    fn settle(
        &self,
        session: &Session,
        suite: &Suite,
        plan: &Plan,
        findings: Result<&Findings, &Problems>,
        check: impl FnOnce() -> Result<Findings, Problems>,
    ) -> Result<(), Problems> {
        let Options { cassette: mode, collect, replies, .. } = self.options;
        session.fault().map_or_else(|| session.save(), Err)?;
        let is_whole = !suite.cases.is_empty() && plan.subset.is_none() && collect.is_none();
        let may_call_nothing = *mode == Mode::Off && matches!(replies, ReplySource::Resume);
        let is_bypassed = is_whole && !may_call_nothing && !self.account.is_reached;
        if let Some(bypass) = session.bypass().filter(|_| is_bypassed) {
            return Err(with_cause(bypass, findings));
        }
        let is_sound = |findings: &&Findings| findings.errors <= suite.run.max_errors;
        let Some(findings) = findings.ok().filter(|it| mode.writes() && is_sound(it)) else {
            return Ok(());
        };
        if session.has_sent() {
            session.rewind()?;
            let replayed = check();
            if session.missed() > 0 {
                return Ok(());
            } else if suite.run.max_calls.has_refused() {
                return replayed.map(drop);
            } else if !replayed.as_ref().is_ok_and(|it| is_sound(&it)) {
                let message = "the system fails when what was just recorded is replayed";
                let help = "in a replay the API key is a placeholder, so point every client of the system at the cassette's address";
                let problem = Problem::at(&Place::file(&suite.found.path), message).help(help);
                return Err(with_cause(problem, replayed.as_ref()));
            }
        }
        if is_whole && matches!(replies, ReplySource::Fresh) && findings.errors == 0 {
            session.prune(&findings.replies)?;
        }
        Ok(())
    }

    /// Makes one cluster of the cases that share a draw. Under `off` none does, so the baseline's stay.
    pub fn join_clusters(&self, suite: &mut Suite, plan: &Plan) {
        if suite.cassette.is_none() || plan.subset.is_some() {
            return;
        }
        let baseline = plan.baseline.as_ref().and_then(|baseline| baseline.stored.scores());
        let groups = match self.options.cassette {
            Mode::Off => baseline.map(clusters::of_baseline).unwrap_or_default(),
            _ => self.account.cases_sharing_a_draw(),
        };
        clusters::join(&mut suite.cases, &groups);
    }
}

fn with_cause(problem: Problem, findings: Result<&Findings, &Problems>) -> Problems {
    let mut problems = Problems::from(problem);
    match findings {
        Ok(findings) => findings.first_error.iter().for_each(|it| problems.push(it.clone())),
        Err(causes) => problems.extend(causes.clone()),
    }
    problems
}
