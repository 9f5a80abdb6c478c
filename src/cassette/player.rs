//! Answering requests from a cassette's files, and adding what has to be sent.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Mode;
use super::exchange::{Draw, Recording, Request, Response, Slot};
use super::files::{FileName, Folder, Loaded};
use super::matching;
use super::passing::is_about_the_setup;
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
    /// The responses that were written, which are draws that no earlier run had.
    pub recorded: usize,
}

/// One request of one case.
#[derive(Clone)]
pub(super) struct Wanted {
    pub case: String,
    pub request: Arc<Request>,
    pub draw: Draw,
    /// Cases that get the same response to it are not independent.
    pub is_sampled: bool,
}

impl Wanted {
    pub fn slot(&self) -> Slot {
        (self.request.key, self.draw)
    }
}

/// Why a request got no response that the cassette holds.
pub(super) enum Unanswered<F> {
    Missed,
    /// It was sent, and what came of that is not to be kept.
    Failed(F),
    /// A write has failed, or the run is over.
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
    is_unsaved: bool,
}

/// The place of a response that is sent for in this run. Whoever asks first holds its lock meanwhile.
type Pending = Arc<Mutex<Option<Arc<Response>>>>;

/// One pass over a cassette.
pub(super) struct Player {
    pub mode: Mode,
    pub folder: Folder,
    pub conflicted: HashSet<FileName>,
    /// The files as they were at the start, so that no answer depends on the order of requests.
    own: HashMap<(FileName, Slot), Arc<Response>>,
    /// For each slot, from the first file that has it.
    any: HashMap<Slot, Arc<Response>>,
    fresh: Mutex<HashMap<Slot, Pending>>,
    cases: Mutex<BTreeMap<FileName, Arc<Mutex<CaseState>>>>,
    counts: Mutex<Counts>,
    /// Once this is set, nothing is sent.
    stop: Mutex<Option<Problem>>,
}

impl Player {
    pub fn load(folder: Folder, mode: Mode, ignore: &[Regex]) -> Result<Self, Problems> {
        let Loaded { recordings, conflicted } =
            if mode == Mode::Off { Loaded::default() } else { folder.load()? };
        let (mut own, mut any) = (HashMap::new(), HashMap::new());
        let is_replayed = |request: &Request, response: &Response| match mode {
            Mode::Replay => true,
            Mode::Record => !is_about_the_setup(request, response),
            Mode::Refresh | Mode::Off => false,
        };
        // A request as it is stored comes before one that matches only under a newer `ignore`.
        for is_again in [false, true].into_iter().filter(|&it| !it || !ignore.is_empty()) {
            for (name, recording) in &recordings {
                for (&key, exchange) in &recording.exchanges {
                    let key =
                        if is_again { matching::again(&exchange.request, ignore).key } else { key };
                    for (&draw, response) in
                        exchange.responses.iter().filter(|it| is_replayed(&exchange.request, it.1))
                    {
                        own.entry((name.clone(), (key, draw))).or_insert_with(|| response.clone());
                        any.entry((key, draw)).or_insert_with(|| response.clone());
                    }
                }
            }
        }
        let state = |recording| Arc::new(Mutex::new(CaseState { recording, ..Default::default() }));
        let cases = Mutex::new(recordings.into_iter().map(|it| (it.0, state(it.1))).collect());
        let (fresh, counts, stop) = Default::default();
        Ok(Self { mode, folder, conflicted, own, any, fresh, cases, counts, stop })
    }

    /// A response that `send` gives is on disk before anyone gets it.
    pub fn answer<F>(
        &self,
        wanted: &Wanted,
        send: impl FnOnce() -> Result<Response, F>,
    ) -> Result<Arc<Response>, Unanswered<F>> {
        if self.mode == Mode::Off {
            return self.send(send);
        }
        let (name, slot) = (FileName::of_case(&wanted.case), wanted.slot());
        let state = Arc::clone(locked(&self.cases).entry(name.clone()).or_default());
        let replay = |response: &Arc<Response>| {
            locked(&self.counts).replayed += 1;
            locked(&state).note(wanted, response, self.mode);
            Ok(Arc::clone(response))
        };
        if let Some(response) = self.own.get(&(name.clone(), slot)).or(self.any.get(&slot)) {
            return replay(response);
        }
        if !self.mode.sends() {
            locked(&self.counts).missed += 1;
            locked(&state).missed.push(wanted.clone());
            return Err(Unanswered::Missed);
        }
        let pending = Arc::clone(locked(&self.fresh).entry(slot).or_default());
        let mut pending = locked(&pending);
        if let Some(response) = &*pending {
            return replay(response);
        }
        let response = self.send(send)?;
        let mut state = locked(&state);
        state.note(wanted, &response, self.mode);
        if let Err(problem) = state.save(&self.folder, &name) {
            self.stop(problem);
            return Err(Unanswered::Stopped);
        }
        locked(&self.counts).recorded += 1;
        Ok(Arc::clone(pending.insert(response)))
    }

    fn send<F>(
        &self,
        send: impl FnOnce() -> Result<Response, F>,
    ) -> Result<Arc<Response>, Unanswered<F>> {
        if self.stopped_by().is_some() {
            return Err(Unanswered::Stopped);
        }
        locked(&self.counts).sent += 1;
        send().map(Arc::new).map_err(Unanswered::Failed)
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
        cases.iter().try_for_each(|(name, state)| locked(state).save(&self.folder, name))
    }

    /// Drops what this pass did not use.
    pub fn prune(&self) -> Result<(), Problem> {
        let mut kept = BTreeMap::new();
        self.each_case(|name, CaseState { recording, used, is_unsaved, .. }| {
            if !used.is_empty() {
                *is_unsaved |= recording.slots().any(|slot| !used.contains(&slot));
                recording.retain(|slot| used.contains(&slot));
                kept.insert(name.clone(), recording.clone());
            }
        });
        self.save()?;
        self.folder.keep_only(&kept)
    }
}

impl CaseState {
    fn note(&mut self, wanted: &Wanted, response: &Arc<Response>, mode: Mode) {
        self.used.insert(wanted.slot());
        self.recording.case.clone_from(&wanted.case);
        if wanted.is_sampled && response.status < 300 {
            self.sampled.insert(wanted.slot(), Arc::clone(response));
        }
        if mode.writes() {
            self.is_unsaved |= self.recording.put(&wanted.request, wanted.draw, response);
        }
    }

    fn save(&mut self, folder: &Folder, name: &FileName) -> Result<(), Problem> {
        if self.is_unsaved {
            folder.write(name, &self.recording)?;
            self.is_unsaved = false;
        }
        Ok(())
    }
}
