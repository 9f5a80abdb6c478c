//! Answering requests from a cassette's files, and adding what has to be sent.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::exchange::{Draw, Exchange, Recording, Request, Response, Slot};
use super::files::{FileName, Folder, Loaded};
use super::passing::is_about_the_setup;
use super::shelf::Shelf;
use super::{Asker, Mode, Served, matching};
use crate::cache::Key;
use crate::case::CallCap;
use crate::error::{Problem, Problems};
use crate::threads::locked;

/// What a client is told in place of a response.
pub(super) const MISSED: &str = "the cassette has no response to this request";
pub(super) const STOPPED: &str = "the cassette has stopped recording";

/// The requests of a run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub replayed: usize,
    pub sent: usize,
    pub missed: usize,
}

/// One request of one case.
#[derive(Clone)]
pub(super) struct Wanted {
    pub case: String,
    pub asker: Asker,
    pub request: Arc<Request>,
    pub draw: Draw,
    /// Cases that get the same response to it are not independent.
    pub is_sampled: bool,
}

impl Wanted {
    pub fn slot(&self) -> Slot {
        (self.request.key, self.draw)
    }

    /// The digest of the reply, if this is for the ref's version of the case to judge it.
    pub fn for_ref(&self) -> Option<u64> {
        match self.asker {
            Asker::Judge { for_ref } => for_ref,
            Asker::Target { .. } => None,
        }
    }
}

/// Why a request got no response that the cassette holds.
pub(super) enum Unanswered<F> {
    Missed,
    /// It was sent, and what came of that is not to be kept.
    Failed(F),
    /// A write has failed, `max_calls` is reached, or the run is over.
    Stopped,
}

/// A case's file, and what this run has done with it.
#[derive(Default)]
pub(super) struct CaseState {
    pub recording: Recording,
    pub used: HashSet<Slot>,
    pub sampled: HashMap<Slot, Arc<Response>>,
    /// In the order in which they came.
    pub missed: Vec<Wanted>,
    /// The requests that a run without `--against` would make too.
    own_requests: HashSet<Key>,
    is_unsaved: bool,
}

/// The place of a response that is sent for in this run. Whoever asks first holds its lock meanwhile.
type Pending = Arc<Mutex<Option<Arc<Response>>>>;

/// One pass over a cassette.
pub(super) struct Player {
    pub mode: Mode,
    pub shelf: Arc<Shelf>,
    pub conflicted: HashSet<FileName>,
    /// The files as they were at the start, so that no answer depends on the order of requests.
    own: HashMap<(FileName, Slot), Arc<Response>>,
    /// For each slot, from the first file that has it.
    any: HashMap<Slot, Arc<Response>>,
    fresh: Mutex<HashMap<Slot, Pending>>,
    cases: Mutex<BTreeMap<FileName, Arc<Mutex<CaseState>>>>,
    counts: Mutex<Counts>,
    pub served: Mutex<Vec<Served>>,
    /// By its case and repeat, whether any request of a call was sent.
    pub has_sent: Mutex<HashMap<(String, usize), bool>>,
    /// Once this is set, nothing is sent.
    stop: Mutex<Option<Problem>>,
    pub cap: CallCap,
}

impl Player {
    /// `of_shards` is laid over the files, and is written with the next save.
    pub fn load(
        shelf: Arc<Shelf>,
        of_shards: Vec<Loaded>,
        mode: Mode,
        ignore: &[Regex],
    ) -> Result<Self, Problems> {
        let mut loaded = if mode == Mode::Off { Loaded::default() } else { shelf.load()? };
        let unsaved: HashSet<_> = of_shards.into_iter().flat_map(|it| loaded.add(it)).collect();
        let Loaded { recordings, conflicted } = loaded;
        let (mut own, mut any) = (HashMap::new(), HashMap::new());
        let is_replayed = |request: &Request, draw, response: &Response| {
            let is_new =
                shelf.refreshed.as_ref().is_some_and(|it| it.has((request.key, draw), response));
            is_replayed(if is_new { Mode::Record } else { mode }, request, response)
        };
        // A request as it is stored comes before one that matches only under a newer `ignore`.
        for is_again in [false, true].into_iter().filter(|&it| !it || !ignore.is_empty()) {
            for (name, recording) in &recordings {
                for (&key, exchange) in &recording.exchanges {
                    let key =
                        if is_again { matching::again(&exchange.request, ignore).key } else { key };
                    for (&draw, response) in exchange
                        .responses
                        .iter()
                        .filter(|it| is_replayed(&exchange.request, *it.0, it.1))
                    {
                        own.entry((name.clone(), (key, draw))).or_insert_with(|| response.clone());
                        any.entry((key, draw)).or_insert_with(|| response.clone());
                    }
                }
            }
        }
        let state = |(name, recording)| {
            let is_unsaved = unsaved.contains(&name);
            (name, Arc::new(Mutex::new(CaseState { recording, is_unsaved, ..Default::default() })))
        };
        let cases = Mutex::new(recordings.into_iter().map(state).collect());
        let (fresh, counts, served, has_sent, stop, cap) = Default::default();
        Ok(Self {
            mode,
            shelf,
            conflicted,
            own,
            any,
            fresh,
            cases,
            counts,
            served,
            has_sent,
            stop,
            cap,
        })
    }

    pub fn with_cap(self, cap: CallCap) -> Self {
        Self { cap, ..self }
    }

    /// A response that `send` gives is on disk before anyone gets it.
    pub fn answer<F>(
        &self,
        wanted: &Wanted,
        send: impl FnOnce() -> Result<Response, F>,
    ) -> Result<Arc<Response>, Unanswered<F>> {
        let note_call = |is_sent| {
            if let Asker::Target { repeat } = wanted.asker {
                *locked(&self.has_sent).entry((wanted.case.clone(), repeat)).or_default() |=
                    is_sent;
            }
        };
        note_call(false);
        let mut is_sent = false;
        let send = || {
            if self.stopped_by().is_some() {
                return Err(Unanswered::Stopped);
            }
            is_sent = true;
            // The call may time out before the response comes, and is paid for all the same.
            note_call(true);
            locked(&self.counts).sent += 1;
            send().map(Arc::new).map_err(|failure| {
                if !self.cap.has_refused() {
                    return Unanswered::Failed(failure);
                }
                locked(&self.counts).sent -= 1;
                Unanswered::Stopped
            })
        };
        let response = if self.mode == Mode::Off { send() } else { self.find_or(wanted, send) }?;
        locked(&self.counts).replayed += usize::from(!is_sent);
        if response.status < 300 {
            let service = wanted.request.line.split(' ').next().unwrap_or_default();
            Served::of(service, &response).add_to(&mut locked(&self.served));
        }
        Ok(response)
    }

    /// Whether any file had this response at the start.
    pub fn has(&self, slot: Slot) -> bool {
        self.any.contains_key(&slot) || self.shelf.of_ref.contains_key(&slot)
    }

    /// Searches the case's own file, then the others, then the ref's.
    fn find_or<F>(
        &self,
        wanted: &Wanted,
        send: impl FnOnce() -> Result<Arc<Response>, Unanswered<F>>,
    ) -> Result<Arc<Response>, Unanswered<F>> {
        let (name, slot) = (FileName::of_case(&wanted.case), wanted.slot());
        let state = Arc::clone(locked(&self.cases).entry(name.clone()).or_default());
        let replay = |response: &Arc<Response>| {
            locked(&state).note(wanted, response, self.mode);
            Ok(Arc::clone(response))
        };
        let of_ref =
            self.shelf.of_ref.get(&slot).filter(|it| is_replayed(self.mode, &wanted.request, it));
        match self.own.get(&(name.clone(), slot)).or(self.any.get(&slot)).or(of_ref) {
            // The branch need not keep for the ref what the ref has.
            Some(response) if wanted.for_ref().is_some() && of_ref == Some(response) => {
                return Ok(Arc::clone(response));
            }
            Some(response) => return replay(response),
            None if self.mode.sends() => {}
            None => {
                locked(&self.counts).missed += 1;
                locked(&state).missed.push(wanted.clone());
                return Err(Unanswered::Missed);
            }
        }
        let pending = Arc::clone(locked(&self.fresh).entry(slot).or_default());
        let mut pending = locked(&pending);
        if let Some(response) = &*pending {
            return replay(response);
        }
        let response = send()?;
        self.shelf.refreshed.iter().for_each(|journal| journal.add(slot, &response));
        let mut state = locked(&state);
        state.note(wanted, &response, self.mode);
        if let Err(problem) = state.save(&self.shelf.out, &name) {
            self.stop(problem);
            return Err(Unanswered::Stopped);
        }
        Ok(Arc::clone(pending.insert(response)))
    }

    pub fn stop(&self, why: Problem) {
        locked(&self.stop).get_or_insert(why);
    }

    pub fn stopped_by(&self) -> Option<Problem> {
        locked(&self.stop).clone()
    }

    pub fn counts(&self) -> Counts {
        *locked(&self.counts)
    }

    /// In the order of the files' names.
    pub fn each_case(&self, mut visit: impl FnMut(&FileName, &mut CaseState)) {
        locked(&self.cases).iter().for_each(|(name, state)| visit(name, &mut locked(state)));
    }

    /// Gives each case's file the responses that it took from others, so that it stands by itself.
    pub fn save(&self) -> Result<(), Problem> {
        let cases = locked(&self.cases);
        cases.iter().try_for_each(|(name, state)| locked(state).save(&self.shelf.out, name))
    }

    /// Drops what this pass did not use, except the verdicts for a ref that are on one of `replies`.
    pub fn prune(&self, replies: &HashSet<u64>) -> Result<(), Problems> {
        let mut kept = BTreeMap::new();
        self.each_case(|name, CaseState { recording, used, is_unsaved, .. }| {
            let is_on_a_reply = |it: &&Exchange| it.for_ref.iter().any(|it| replies.contains(it));
            let for_ref = recording.exchanges.values().filter(is_on_a_reply);
            let for_ref: HashSet<Key> = for_ref.map(|it| it.request.key).collect();
            let keeps = |slot: Slot| used.contains(&slot) || for_ref.contains(&slot.0);
            if recording.slots().any(keeps) {
                *is_unsaved |= !recording.slots().all(keeps);
                recording.retain(keeps);
                kept.insert(name.clone(), recording.clone());
            }
        });
        self.save()?;
        self.shelf.out.keep_only(&kept)?;
        self.shelf.export().map_or(Ok(()), |export| export.list_unused(&self.shelf.own, &kept))
    }
}

fn is_replayed(mode: Mode, request: &Request, response: &Response) -> bool {
    match mode {
        Mode::Replay => true,
        Mode::Record => !is_about_the_setup(request, response),
        Mode::Refresh | Mode::Off => false,
    }
}

impl CaseState {
    fn note(&mut self, wanted: &Wanted, response: &Arc<Response>, mode: Mode) {
        self.used.insert(wanted.slot());
        self.recording.case.clone_from(&wanted.case);
        if wanted.is_sampled && response.status < 300 {
            self.sampled.insert(wanted.slot(), Arc::clone(response));
        }
        if !mode.writes() {
            return;
        }
        self.is_unsaved |= self.recording.put(&wanted.request, wanted.draw, response);
        let key = wanted.request.key;
        let Some(exchange) = self.recording.exchanges.get_mut(&key) else { return };
        self.is_unsaved |= match wanted.for_ref() {
            Some(reply) => !self.own_requests.contains(&key) && exchange.for_ref.insert(reply),
            None => {
                self.own_requests.insert(key);
                !std::mem::take(&mut exchange.for_ref).is_empty()
            }
        };
    }

    fn save(&mut self, folder: &Folder, name: &FileName) -> Result<(), Problem> {
        if self.is_unsaved {
            folder.write(name, &self.recording)?;
            self.is_unsaved = false;
        }
        Ok(())
    }
}
