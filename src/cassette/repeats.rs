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
pub(super) struct Step {
    pub wanted: Wanted,
    pub has_draws: bool,
}

/// The steps of a call's first repeat, if that missed. It is locked while that repeat runs.
type Steps = Arc<Mutex<Vec<Step>>>;

#[derive(Default)]
pub(super) struct FirstRepeats(Mutex<HashMap<Key, Steps>>);

impl FirstRepeats {
    /// A later turn of a conversation is another call in each repeat, as the earlier replies differ.
    pub fn of(&self, request: &Request) -> Steps {
        let messages = request.messages();
        let said = messages.iter().map(|message| message.content());
        let key = Key::of([request.id()].into_iter().chain(said));
        Arc::clone(locked(&self.0).entry(key).or_default())
    }
}

/// Takes the first repeat's steps for `repeat` too, if it missed. A recorded draw could lead the
/// system elsewhere, so then nothing is done, and the result is false.
pub(super) fn miss_again(first: &[Step], repeat: usize, player: &Player) -> bool {
    let again = |Step { wanted, has_draws }: &Step| {
        let draw = if *has_draws { Draw { repeat, ..wanted.draw } } else { wanted.draw };
        Wanted { asker: Asker::Target { repeat }, draw, ..wanted.clone() }
    };
    let is_recorded =
        |step: &Step| player.has(step.wanted.slot()) || player.has(again(step).slot());
    if first.is_empty() || first.iter().any(|step| step.has_draws && is_recorded(step)) {
        return false;
    }
    first.iter().for_each(|step| _ = player.answer(&again(step), || Err(())));
    true
}
