//! The later repeats of a call that missed are counted without being made.
//!
//! Most programs die of a miss, and starting one anew for each draw would make a miss take minutes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::Asker;
use super::exchange::Draw;
use super::player::{Player, Wanted};
use crate::cache::Key;
use crate::case::Request;
use crate::threads::locked;

/// A request of a call.
pub(super) struct CallRequest {
    pub wanted: Wanted,
    pub has_draws: bool,
}

/// The requests of a call's first repeat, if that missed. It is locked while that repeat runs.
type Requests = Arc<Mutex<Vec<CallRequest>>>;

#[derive(Default)]
pub(super) struct FirstRepeats(Mutex<HashMap<Key, Requests>>);

impl FirstRepeats {
    /// A later turn of a conversation is another call in each repeat, as the earlier replies differ.
    pub fn of(&self, request: &Request) -> Requests {
        let messages = request.messages();
        let said = messages.iter().map(|message| message.content());
        let key = Key::of([request.id()].into_iter().chain(said));
        Arc::clone(locked(&self.0).entry(key).or_default())
    }
}

/// Takes the first repeat's requests for `repeat` too, if it missed. A recorded draw could lead the
/// system elsewhere, so then nothing is done, and the result is false.
pub(super) fn miss_again(first: &[CallRequest], repeat: usize, player: &Player) -> bool {
    let again = |CallRequest { wanted, has_draws }: &CallRequest| {
        let draw = if *has_draws { Draw { repeat, ..wanted.draw } } else { wanted.draw };
        Wanted { asker: Asker::Target { repeat }, draw, ..wanted.clone() }
    };
    let is_recorded = |request: &CallRequest| {
        player.has(request.wanted.slot()) || player.has(again(request).slot())
    };
    if first.is_empty() || first.iter().any(|request| request.has_draws && is_recorded(request)) {
        return false;
    }
    first.iter().for_each(|request| _ = player.answer(&again(request), || Err(())));
    true
}
