//! Keeping keys out of what is compared and stored.

use memchr::memmem;

use super::exchange::Response;
use super::spelling::spelt_out;
use crate::client::Secrets;
use crate::client::recognise::{is_unlike_a_word, names_a_secret};

/// What the system is given in place of a key.
pub(super) const PLACEHOLDER: &str = "evalgate-placeholder-key";
/// Stands in a file where a key was.
const MASK: &[u8] = b"<key>";

/// The keys and cookies of one request.
pub(super) struct Keys(Vec<String>);

impl Keys {
    pub fn new(given: impl IntoIterator<Item = String>) -> Self {
        Self(given.into_iter().chain([PLACEHOLDER.into()]).collect())
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Adds those in the headers whose values pass `is_wanted`.
    pub fn add_headers(&mut self, headers: &[(String, Vec<u8>)], is_wanted: fn(&str) -> bool) {
        let is_secret = |name: &str| names_a_secret(name) && !name.contains("idempotency");
        for (name, value) in headers.iter().filter(|(name, _)| is_secret(name)) {
            let value = String::from_utf8_lossy(value);
            let values = value.split(';').map(|part| match name.ends_with("cookie") {
                true => part.split_once('=').map_or(part, |(_, value)| value),
                false => part.rsplit(' ').next().unwrap_or(part),
            });
            self.0.extend(values.filter(|it| is_wanted(it)).map(String::from));
        }
    }

    /// `target` without the parameters that hold a key, which are added to these.
    pub fn take_from_query(&mut self, target: &str) -> String {
        const ALWAYS: [&str; 5] =
            ["api_key", "api-key", "apikey", "access_token", "subscription-key"];
        // A store's `key=colour` is part of the request.
        const IF_LONG: [&str; 4] = ["key", "token", "sig", "signature"];
        let Some((path, query)) = target.split_once('?') else { return target.into() };
        let mut kept = Vec::new();
        for parameter in query.split('&') {
            let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
            let name = name.to_ascii_lowercase();
            if ALWAYS.contains(&&*name)
                || (IF_LONG.contains(&&*name) && value.len() >= 16)
                || (names_a_secret(&name) && self.0.iter().any(|key| key == value))
            {
                self.0.push(value.into());
            } else {
                kept.push(parameter);
            }
        }
        format!("{path}?{}", kept.join("&"))
    }

    /// A local server is given a key like `anything`, and a prompt may have that word too.
    fn unlike_words(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|key| is_unlike_a_word(key))
    }

    /// `body` with each key and secret in a form in which it is found.
    pub fn spelt_out(&self, body: Vec<u8>, secrets: &Secrets) -> Vec<u8> {
        spelt_out(body, &|text| {
            let found = self.unlike_words().flat_map(|key| text.match_indices(key.as_str()));
            found.map(|(at, key)| at..at + key.len()).chain(secrets.places(text)).collect()
        })
    }

    pub fn mask(&self, bytes: &[u8]) -> Vec<u8> {
        let mut keys: Vec<_> = self.unlike_words().collect();
        keys.sort_by_key(|key| std::cmp::Reverse(key.len()));
        keys.into_iter().fold(bytes.to_vec(), |bytes, key| replaced(bytes, key.as_bytes(), MASK))
    }
}

pub(super) fn replaced(bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    // The standard library's search is compiled with optimisations even in a test build.
    if let (Ok(text), Ok(old)) = (str::from_utf8(&bytes), str::from_utf8(old))
        && !text.contains(old)
    {
        return bytes;
    }
    let (mut result, mut done) = (Vec::new(), 0);
    for at in memmem::find_iter(&bytes, old) {
        result.extend_from_slice(&bytes[done..at]);
        result.extend_from_slice(new);
        done = at + old.len();
    }
    result.extend_from_slice(&bytes[done..]);
    result
}

/// With `${NAME}` for the value of each secret variable.
pub(super) fn without_secrets(bytes: Vec<u8>, secrets: &Secrets) -> Vec<u8> {
    let mut hidden = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        let mut text = chunk.valid().to_owned();
        secrets.hide_in(&mut text);
        hidden.extend_from_slice(text.as_bytes());
        hidden.extend_from_slice(chunk.invalid());
    }
    hidden
}

impl Response {
    pub fn hide(mut self, secrets: &Secrets) -> Self {
        self.body = match String::from_utf8(self.body) {
            Ok(mut text) => {
                self.hidden = secrets.hide_in(&mut text);
                text.into_bytes()
            }
            Err(binary) => without_secrets(binary.into_bytes(), secrets),
        };
        self
    }

    /// With the secrets that are set here, so that a check still sees a model give one away.
    pub fn restored_body(&self, secrets: &Secrets) -> Vec<u8> {
        if self.hidden.is_empty() {
            return self.body.clone();
        }
        let mut text = String::from_utf8_lossy(&self.body).into_owned();
        secrets.restore(&mut text, &self.hidden);
        text.into_bytes()
    }
}
