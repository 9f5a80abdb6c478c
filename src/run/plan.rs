//! The `plan` stage picks the first calls, the source of their replies and the baseline to compare with.

use std::collections::HashSet;
use std::sync::Arc;

use super::ask::{CallResult, Dataset, Job, Journal, Live, Round, Shards, Side, Source};
use super::opponents::{OpposingBaseline, opponents};
use super::{Options, ReplySource};
use crate::against::{RefBaseline, RefCases, RefGate};
use crate::baseline::{Basis, Scores, Store, Stored, Update};
use crate::case::Resources;
use crate::cassette::{Cassette, Mode};
use crate::error::{Problem, Problems};
use crate::gate::Pairing;
use crate::outcome::{Approval, Partial};
use crate::progress;
use crate::suite::{Shortened, Suite};
use crate::targets::CallKind;

pub(super) struct Plan {
    /// It is `None` for a suite that has no baseline by design.
    pub baseline: Option<Baseline>,
    /// A proposal would be written somewhere, so it is worth the calls that complete it.
    pub keeps_proposals: bool,
    /// The run is to become a baseline or a first proposal, so every case needs its replies.
    pub is_recording: bool,
    /// Its replies are enough for a baseline only if none of them varies.
    pub counts_on_steady: bool,
    /// It is empty unless the run is whole and the suite has a `preference`.
    pub opponents: Vec<OpposingBaseline>,
    pub ref_cases: RefCases,
    pub approval: Option<Approval>,
    /// It is `None` for a whole run.
    pub subset: Option<Subset>,
    pub cassette: Option<Arc<Cassette>>,
    pub resources: Resources,
}

/// A run of some cases cuts its suite down to them, and notes here what it cut.
pub(super) struct Subset {
    pub partial: Partial,
    /// These are the ids of the suite's other cases.
    pub left_out: HashSet<String>,
    /// If the replies have been read already, they are here in order, and no target is called.
    pub replies: Option<Vec<CallResult>>,
    /// These replace a whole run's warnings, which would blame the suite for having few cases.
    pub warnings: Vec<Problem>,
}

/// This is a suite's baseline as it was before the run.
pub(super) struct Baseline {
    pub store: Store,
    pub stored: Stored,
    pub basis: Basis,
    /// Under `--against`, the run is compared with this baseline of the ref.
    pub of_ref: Option<RefBaseline>,
    /// A maintainer must approve these changes that the branch made to the suite.
    pub loosened: Vec<String>,
    /// It has several replies to a case, and none differs from another.
    pub is_steady: bool,
    /// The user asked for this run to replace it.
    pub is_to_be_replaced: bool,
    /// The run replays the cassette that it was recorded from.
    shares_draws: bool,
}

pub(super) fn plan(
    suite: &Suite,
    gate: RefGate,
    subset: Option<Subset>,
    cassette: Option<Arc<Cassette>>,
    options: &Options,
) -> Result<Plan, Problems> {
    // A shard scores nothing, so it needs neither its metrics nor its baseline.
    let is_scored = options.collect.is_none();
    // Metrics start before any call, so that no call is paid for by a run that cannot be scored.
    let mut problems = Problems::default();
    let resources = Resources {
        scratch: options.scratch.clone(),
        skips_verdict_cache: options.cassette == Mode::Off,
        max_calls: suite.run.max_calls.clone(),
        judges_spent: Arc::default(),
        judge_may_call: options.mutants.then(Arc::default),
        cassette: cassette.clone().map(|it| it as _),
    };
    for declared in suite.metrics.iter().filter(|_| is_scored) {
        problems.keep(declared.metric.start(&resources));
    }
    problems.or(())?;
    let RefGate { baseline: of_ref, loosened, cases: ref_cases, approval, opponent, .. } = gate;
    let update = if subset.is_some() { Update::Nothing } else { options.update };
    let shares_draws = uses_cassette(cassette.as_deref());
    let mut baseline = (is_scored && !options.mutants && suite.has_baseline())
        .then(|| Baseline::load(suite, of_ref, loosened, update, shares_draws));
    // Cases that are left out would otherwise count as removed, and a new case could pass for one of them, renamed.
    if let Some((Baseline { stored: Stored::Found(scores), .. }, subset)) =
        baseline.as_mut().zip(subset.as_ref())
    {
        scores.rows.retain(|row| !subset.left_out.contains(&row.id));
    }
    let keeps_proposals = update != Update::Nothing || options.report_dir.is_some();
    let is_recording = baseline.as_ref().filter(|_| subset.is_none()).is_some_and(|baseline| {
        baseline.is_to_be_replaced || (keeps_proposals && baseline.stored.scores().is_none())
    });
    let opponents = (baseline.as_ref().filter(|_| subset.is_none()))
        .map_or_else(Vec::new, |it| opponents(suite, opponent, it.is_to_be_replaced));
    let counts_on_steady = suite.shortened == Some(Shortened::ToSteadyPasses);
    Ok(Plan {
        baseline,
        keeps_proposals,
        is_recording,
        counts_on_steady,
        opponents,
        ref_cases,
        approval,
        subset,
        cassette,
        resources,
    })
}

/// `repeats: auto` starts with as few passes as its metrics take, unless its replies are there already.
/// A recording does too, so that a target that errors is not asked eight times over.
fn first_passes(suite: &Suite, plan: &Plan, options: &Options) -> usize {
    let makes_calls =
        suite.has_external_target() && !matches!(options.replies, ReplySource::From(_));
    if !suite.run.is_auto() || !makes_calls || plan.uses_cassette() {
        return suite.repeats();
    }
    if plan.is_recording {
        let name = suite.found.name.escape_debug();
        progress::say(&format!("{name}: recording a baseline takes {}", suite.recording_calls()));
    }
    suite.fewest_passes()
}

fn uses_cassette(cassette: Option<&Cassette>) -> bool {
    cassette.is_some_and(|cassette| cassette.mode() != Mode::Off)
}

impl Plan {
    pub fn first_round(&self, suite: &Suite, options: &Options) -> Round {
        match self.replies_at_hand() {
            Some(replies) => {
                Round { side: Side::Own, calls: replies.iter().map(|it| it.call).collect() }
            }
            None => Round::passes(suite, Side::Own, first_passes(suite, self, options)),
        }
    }

    /// Opens the source of one side's replies. This is the only place that chooses one.
    pub fn source<'a>(
        &'a self,
        suite: &'a Suite,
        side: Side,
        options: &'a Options,
    ) -> Result<Box<dyn Source + 'a>, Problems> {
        let job = Job::new(suite, side, &options.scratch);
        let shard = options.collect.as_ref().map(|(shard, _)| *shard);
        Ok(match (self.replies_at_hand(), job, &options.replies) {
            (Some(replies), ..) => Box::new(replies),
            (_, Some(job), ReplySource::From(folder)) => Box::new(Shards::open(job, folder)?),
            (_, Some(job), replies) if job.target.call_kind() != CallKind::Recorded => {
                Box::new(Live::start(job, self.cassette.as_ref(), || match replies {
                    // A run of some cases leaves the journal of a whole run as it is.
                    _ if self.subset.is_some() => Ok(None),
                    // A cassette has all that was paid for, and a journal would hide a miss.
                    _ if self.uses_cassette() => Ok(None),
                    ReplySource::Resume => Journal::resume(&job, shard).map(Some),
                    _ => Ok(Some(Journal::start(&job, shard))),
                })?)
            }
            (_, job, _) => Box::new(Dataset::new(suite, job)),
        })
    }

    /// Whether the replies rest on a cassette's draws, all of which are used on every run.
    pub fn uses_cassette(&self) -> bool {
        uses_cassette(self.cassette.as_deref())
    }

    pub fn replies_at_hand(&self) -> Option<&[CallResult]> {
        self.subset.as_ref()?.replies.as_deref()
    }
}

impl Baseline {
    fn load(
        suite: &Suite,
        of_ref: Option<RefBaseline>,
        loosened: Vec<String>,
        update: Update,
        shares_draws: bool,
    ) -> Self {
        let store = suite.found.store();
        let has_own_metrics = suite.metrics.iter().any(|it| it.metric.is_users());
        let basis = Basis { baseline: store.digest(), suite: suite.digest, has_own_metrics };
        let stored = suite.baseline();
        let is_first = matches!(stored, Stored::Missing);
        Self {
            of_ref: of_ref.map(|baseline| baseline.completed_from(stored.scores())),
            loosened,
            is_steady: stored.scores().is_some_and(Scores::is_steady),
            is_to_be_replaced: update == Update::Record
                || (update == Update::RecordFirst && is_first),
            store,
            stored,
            basis,
            shares_draws,
        }
    }

    /// Pairs `now` with each baseline that can be read. `on_ref` is the same run with its edited cases
    /// scored as the ref has them.
    pub fn pairings<'a>(&'a self, now: &'a Scores, on_ref: &'a Scores) -> Option<Pairings<'a>> {
        let Some(of_ref) = &self.of_ref else {
            return Some(Pairings { main: self.own_pairing(now)?, ref_alone: None, own: None });
        };
        let own = self.own_pairing(now).filter(|_| of_ref.differs_from_own);
        Some(Pairings {
            main: of_ref.pair_with(on_ref).with_shared_draws(self.shares_draws),
            ref_alone: of_ref
                .pair_alone_with(on_ref)
                .map(|it| it.with_shared_draws(self.shares_draws)),
            own,
        })
    }

    /// Pairs `now` with the baseline that a proposal would replace, or else with the ref's.
    /// Its clusters count until others are accepted, so a verdict is the same under `--against`.
    pub fn own_pairing<'a>(&'a self, now: &'a Scores) -> Option<Pairing<'a>> {
        let pairing = match self.stored.scores() {
            Some(own) => Pairing::new(own, now).with_earlier_clusters(),
            None => self.of_ref.as_ref()?.pair_with(now),
        };
        Some(pairing.with_shared_draws(self.shares_draws))
    }
}

/// A metric fails if it does in any of these.
pub(super) struct Pairings<'a> {
    /// Reports show this one. Under `--against` it is the ref's, with what the branch has added.
    pub main: Pairing<'a>,
    /// This has the ref's cases alone, so that new ones cannot dilute a drop.
    pub ref_alone: Option<Pairing<'a>>,
    /// The branch's own baseline would fail the ref's next run if this run fell short of it.
    pub own: Option<Pairing<'a>>,
}

impl<'a> Pairings<'a> {
    pub fn all(&self) -> impl Iterator<Item = &Pairing<'a>> {
        [&self.main].into_iter().chain(&self.ref_alone).chain(&self.own)
    }
}
