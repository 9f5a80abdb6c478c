//! A suite's services, with what the environment says about them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::exchange::Request;
use super::keys::PLACEHOLDER;
use super::settings::ServiceSettings;
use crate::cache::Key;
use crate::client::CallLimits;
use crate::client::http::{self, Connection, Headers, Method, Url, written_target};
use crate::client::template::Template;
use crate::error::Problems;
use crate::threads::locked;

pub(super) struct Service {
    pub settings: ServiceSettings,
    /// The path and the query of its `url`, as the suite writes them. They are part of each request,
    /// as they may choose the model.
    written: String,
    /// `None` under `replay`, which reads no address and opens no connection.
    pub upstream: Option<Connection>,
    /// The latest requests, by a hash of their bytes. Each repeat of a case sends the same ones.
    recent: Mutex<HashMap<Key, Arc<Request>>>,
}

impl Service {
    pub fn new(settings: &ServiceSettings, limits: Option<CallLimits>) -> Result<Self, Problems> {
        let connect = |limits| {
            // Without a cassette the system would go there, and its key may be for that server alone.
            let named = settings.url_env.as_ref().filter(|it| variable(it).is_some());
            let url = match named.filter(|_| settings.has_default_url) {
                Some(name) => Template::parse(&format!("${{{name}}}"), &settings.url.place)?,
                None => settings.url.clone(),
            };
            let (url, headers) = (Url::new(url)?, Headers::default());
            http::Service { method: Method::Post, url, headers }.connect(limits)
        };
        let upstream = limits.map(connect).transpose()?;
        Ok(Self {
            settings: settings.clone(),
            written: written_target(&settings.url.source),
            upstream,
            recent: Mutex::default(),
        })
    }

    /// The path and the query that a request for `rest` is recorded under.
    pub fn target(&self, rest: &str) -> String {
        http::joined(&self.written, rest)
    }

    /// What `make` gives, which must depend on nothing but what `bytes` is the hash of.
    pub fn remembered(&self, bytes: Key, make: impl FnOnce() -> Arc<Request>) -> Arc<Request> {
        const MOST_RECENT: usize = 64;
        if let Some(request) = locked(&self.recent).get(&bytes) {
            return Arc::clone(request);
        }
        let (request, mut recent) = (make(), locked(&self.recent));
        if recent.len() == MOST_RECENT {
            recent.clear();
        }
        recent.insert(bytes, Arc::clone(&request));
        request
    }

    /// The values of its keys' variables.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.settings.key_envs.iter().filter_map(|name| variable(name))
    }

    /// The key that a function is given.
    pub fn key(&self, may_send: bool) -> String {
        self.keys().next().filter(|_| may_send).unwrap_or_else(|| PLACEHOLDER.into())
    }
}

/// CI gives a fork's pull request empty secrets, and a key from a file ends in a newline.
pub(super) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}
