//! The draws that one call has taken. A request that it sends twice gets two, unless the first never reached it.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use crate::cache::Key;
use crate::threads::locked;

#[derive(Default)]
pub(super) struct Taken(Mutex<HashMap<Key, Vec<Claim>>>);

#[derive(Clone)]
pub(super) struct Claim {
    pub resend: usize,
    /// The connection, for as long as it waits for a response that may have to be sent for.
    client: Option<Arc<TcpStream>>,
}

impl Taken {
    /// A client that timed out and tries again gets the draw that it left, so it is paid for once,
    /// and is the one that a replay gives to the first try.
    pub fn claim(&self, request: Key, client: Option<TcpStream>) -> Claim {
        let mut all = locked(&self.0);
        let claims = all.entry(request).or_default();
        claims.retain(|claim| !claim.client.as_deref().is_some_and(has_hung_up));
        let is_free = |resend: &usize| claims.iter().all(|claim| claim.resend != *resend);
        let resend = (0..claims.len()).find(is_free).unwrap_or(claims.len());
        let claim = Claim { resend, client: client.map(Arc::new) };
        claims.push(claim.clone());
        claim
    }

    /// Frees the draw for the client's next try, unless the client is about to get it.
    pub fn settle(&self, request: Key, claim: Claim, is_answered: bool) {
        let Some(client) = claim.client else { return };
        locked(&self.0).entry(request).or_default().retain_mut(|claim| {
            let is_this = claim.client.take_if(|it| Arc::ptr_eq(it, &client)).is_some();
            !is_this || (is_answered && !has_hung_up(&client))
        });
    }
}

/// The connection's own thread neither reads nor writes between a claim and its settling.
fn has_hung_up(client: &TcpStream) -> bool {
    let peeked = client.set_nonblocking(true).and_then(|()| client.peek(&mut [0]));
    _ = client.set_nonblocking(false);
    peeked.map_or_else(|error| error.kind() != ErrorKind::WouldBlock, |bytes| bytes == 0)
}
