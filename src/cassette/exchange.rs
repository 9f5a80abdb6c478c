//! A request and its responses, as a cassette holds them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::cache::Key;
use crate::client::Hidden;

#[derive(Clone, Copy)]
pub(crate) enum Asker {
    Target {
        repeat: usize,
    },
    /// It has the digest of the reply if it judges that for the ref's version of a case.
    Judge {
        for_ref: Option<u64>,
    },
}

/// A request in the form in which it is compared and stored. `matching.rs` makes it.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Request {
    /// The service, the method, and the path with its query, with a space between them.
    pub line: String,
    pub body: Vec<u8>,
    pub key: Key,
}

impl Request {
    pub fn new(line: String, body: Vec<u8>) -> Self {
        Self { key: Key::of([line.as_bytes(), &body]), line, body }
    }
}

/// Which of the responses to one request is meant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Draw {
    pub repeat: usize,
    /// How often the same call had sent the request before.
    pub resend: usize,
}

/// One response's place in a cassette.
pub(super) type Slot = (Key, Draw);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Response {
    pub status: u16,
    /// Empty if it had none.
    pub content_type: String,
    pub body: Vec<u8>,
    /// Where the body held the value of a secret variable.
    pub hidden: Vec<Hidden>,
    /// The day on which it came, in UTC, like `2026-01-31`.
    pub day: String,
}

impl Response {
    pub fn of_today(status: u16, content_type: &str, body: Vec<u8>) -> Self {
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let (content_type, day) = (content_type.trim().into(), day_of(seconds / 86_400));
        Self { status, content_type, body, hidden: Vec::new(), day }
    }

    /// Tells this response in this slot from any other.
    pub fn digest(&self, (request, Draw { repeat, resend }): Slot) -> String {
        Key::of([format!("{request} {repeat} {resend}").as_bytes(), &self.body]).to_string()
    }
}

/// The date that lies `days` after the start of 1970.
fn day_of(mut days: u64) -> String {
    let (mut year, mut month) = (1970, 1);
    loop {
        let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let length = match month {
            2 => 28 + u64::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        if days < length {
            return format!("{year}-{month:02}-{:02}", days + 1);
        }
        days -= length;
        (year, month) = if month == 12 { (year + 1, 1) } else { (year, month + 1) };
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Exchange {
    pub request: Arc<Request>,
    pub responses: BTreeMap<Draw, Arc<Response>>,
    /// If only the ref's version of the case asks for this verdict, the digests of the replies that it is on.
    pub for_ref: BTreeSet<u64>,
}

/// What one case's file holds.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Recording {
    pub case: String,
    pub exchanges: BTreeMap<Key, Exchange>,
}

impl Recording {
    /// Returns whether that changed it.
    pub fn put(&mut self, request: &Arc<Request>, draw: Draw, response: &Arc<Response>) -> bool {
        let new = || Exchange {
            request: Arc::clone(request),
            responses: BTreeMap::new(),
            for_ref: BTreeSet::new(),
        };
        let responses = &mut self.exchanges.entry(request.key).or_insert_with(new).responses;
        responses.insert(draw, Arc::clone(response)).as_ref() != Some(response)
    }

    /// Returns whether that changed it.
    pub fn add(&mut self, newer: Self) -> bool {
        let before = self.clone();
        self.case = newer.case;
        for (key, mut exchange) in newer.exchanges {
            for (draw, older) in self.exchanges.remove(&key).into_iter().flat_map(|it| it.responses)
            {
                exchange.responses.entry(draw).or_insert(older);
            }
            self.exchanges.insert(key, exchange);
        }
        *self != before
    }

    pub fn has(&self, (request, draw): Slot) -> bool {
        self.exchanges.get(&request).is_some_and(|it| it.responses.contains_key(&draw))
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        let exchanges = self.exchanges.iter();
        exchanges.flat_map(|(&key, it)| it.responses.keys().map(move |&draw| (key, draw)))
    }

    pub fn retain(&mut self, keeps: impl Fn(Slot) -> bool) {
        self.exchanges.retain(|&key, exchange| {
            exchange.responses.retain(|&draw, _| keeps((key, draw)));
            !exchange.responses.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_those_of_the_calendar() {
        // From `date -u -d @$((days * 86400)) +%F`.
        let days = [0, 11_016, 20_818, 47_541].map(day_of);
        assert_eq!(days, ["1970-01-01", "2000-02-29", "2026-12-31", "2100-03-01"]);
    }
}
