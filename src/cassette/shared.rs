//! What a run's targets, judges and server share.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Mutex};

use regex::Regex;

use super::Mode;
use super::exchange::{Request, Slot};
use super::keys::{Keys, without_secrets};
use super::matching;
use super::player::Player;
use super::repeats::{CallRequest, FirstRepeats};
use super::services::Service;
use super::taken::Taken;
use crate::case::Resources;
use crate::client::Secrets;
use crate::error::Problem;
use crate::threads::locked;

pub(crate) struct Cassette {
    pub(super) services: Vec<Service>,
    pub(super) ignore: Vec<Regex>,
    pub(super) secrets: Secrets,
    /// Replaced when a recording is replayed.
    pub(super) player: Mutex<Arc<Player>>,
    /// `None` without services, as evalgate's own calls need no server.
    pub(super) server: Option<SocketAddr>,
    /// For each address that was given out, by its secret part, the call that it now serves.
    pub(super) calls: Mutex<HashMap<String, Option<Arc<Call>>>>,
    /// How many requests have come to those addresses.
    pub(super) arrivals: AtomicUsize,
    pub(super) notes: Mutex<Notes>,
    pub(super) first_repeats: FirstRepeats,
}

/// One attempt at one call to a target.
#[derive(Default)]
pub(super) struct Call {
    pub case: String,
    pub repeat: usize,
    pub taken: Taken,
    pub requests: Mutex<Vec<CallRequest>>,
    /// Why the cassette refused one of its requests.
    pub refusal: Mutex<Option<String>>,
}

/// What went wrong, apart from misses.
#[derive(Default)]
pub(super) struct Notes {
    /// The first request that could not be recorded.
    pub fault: Option<Problem>,
    /// What was wrong with a connection that named no address. It may not be the system's, so it fails nothing.
    pub stray: Option<&'static str>,
    /// Why a response was not kept, in words that follow "the service".
    pub not_kept: HashMap<Slot, String>,
}

impl Cassette {
    pub(super) fn player(&self) -> Arc<Player> {
        Arc::clone(&locked(&self.player))
    }

    /// `replay` while a recording is being checked.
    pub fn mode(&self) -> Mode {
        self.player().mode
    }

    /// Whether the call that has just ended cost nothing. A system without services may call anything.
    pub fn has_replayed(&self, case: &str, repeat: usize) -> bool {
        let player = self.player();
        let has_sent = locked(&player.has_sent).remove(&(case.into(), repeat));
        has_sent.map_or(!self.services.is_empty() && player.mode != Mode::Off, |it| !it)
    }

    /// The one that a run has lent to its metrics.
    pub fn of(resources: &Resources) -> Option<Arc<Self>> {
        resources.cassette.clone()?.downcast().ok()
    }

    /// A request as it is compared and stored. Keys in its query are added to `keys`.
    pub(super) fn request(
        &self,
        [service, method, target]: [&str; 3],
        body: &[u8],
        keys: &mut Keys,
    ) -> Arc<Request> {
        let target = keys.take_from_query(target);
        let [target, body] =
            [target.as_bytes(), body].map(|it| without_secrets(keys.mask(it), &self.secrets));
        let target = String::from_utf8_lossy(&target);
        Arc::new(matching::request(service, method, &target, &body, &self.ignore))
    }
}
