//! Where the system under test finds the cassette.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use super::keys::PLACEHOLDER;
use super::player::MISSED;
use super::repeats::miss_again;
use super::services::{Service, variable};
use super::shared::{Call, Cassette};
use crate::case::{self, Request};
use crate::client::CallError;
use crate::threads::locked;

/// For one call, or for one persistent process. It is how a request is known to be of a case and a repeat.
pub(crate) struct Address {
    cassette: Arc<Cassette>,
    /// It cannot be guessed, as under `record` the address reaches a paid service.
    secret: String,
}

impl Address {
    /// `None` where there are no services to record.
    pub fn new(cassette: Option<&Arc<Cassette>>) -> Option<Self> {
        let cassette = cassette.filter(|it| !it.services.is_empty())?;
        // The hasher is SipHash, with 128 bits from the system's random source for a key.
        let random = RandomState::new();
        let secret = format!("{:016x}{:016x}", random.hash_one(0), random.hash_one(1));
        Some(Self { cassette: Arc::clone(cassette), secret })
    }

    fn url(&self, service: &Service) -> String {
        let server = self.cassette.server.map(|it| it.to_string()).unwrap_or_default();
        format!("http://{server}/{}/{}", self.secret, service.settings.name)
    }

    /// For a function.
    pub fn services(&self) -> Vec<case::Service> {
        let may_send = self.cassette.mode().sends();
        let service = |it: &Service| case::Service {
            name: it.settings.name.clone(),
            url: self.url(it),
            key: it.key(may_send),
        };
        self.cassette.services.iter().map(service).collect()
    }

    /// For a program's environment.
    pub fn variables(&self) -> Vec<(String, String)> {
        let Cassette { services, secrets, .. } = &*self.cassette;
        let may_send = self.cassette.mode().sends();
        let mut variables = Vec::new();
        for service in services {
            let settings = &service.settings;
            variables.extend(settings.url_env.clone().map(|name| (name, self.url(service))));
            // A placeholder would hide a key that the program reads from its `.env` file.
            let is_set = |name: &String| variable(name).is_some() || secrets.has(name);
            if !(may_send && settings.key_envs.iter().any(is_set)) {
                let names = settings.key_envs.iter().enumerate();
                let names = names.filter(|&(at, name)| at == 0 || is_set(name));
                variables.extend(names.map(|(_, name)| (name.clone(), PLACEHOLDER.into())));
            }
        }
        // Many clients would send even a request for loopback to a proxy.
        let exempt = variable("no_proxy").or_else(|| variable("NO_PROXY"));
        if exempt.as_deref() != Some("*") {
            let exempt = exempt.map_or("127.0.0.1".into(), |others| others + ",127.0.0.1");
            variables.extend(["no_proxy", "NO_PROXY"].map(|name| (name.into(), exempt.clone())));
        }
        variables
    }

    /// Takes what comes here during `work` to be sent for `request`. If the cassette refused any of
    /// that, the call fails, whatever the system made of the refusal.
    pub fn serve<T>(
        &self,
        request: &Request,
        work: impl FnOnce() -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        let (case, repeat) = (request.id().into(), request.repeat());
        let (player, first) = (self.cassette.player(), self.cassette.first_repeats.of(request));
        // Only a run that has already missed waits for a first repeat.
        if repeat > 0 && player.counts().missed > 0 && miss_again(&locked(&first), repeat, &player)
        {
            return Err(CallError::permanent(MISSED));
        }
        // A call that timed out may still hold the lock.
        let mut first = (repeat == 0).then(|| first.try_lock().ok()).flatten();
        let call = Arc::new(Call { case, repeat, ..Call::default() });
        self.assign(Some(Arc::clone(&call)));
        let result = work();
        self.assign(None);
        let refusal = locked(&call.refusal).take();
        if let Some(first) = &mut first {
            let requests = std::mem::take(&mut *locked(&call.requests));
            **first = if refusal.as_deref() == Some(MISSED) { requests } else { Vec::new() };
        }
        refusal.map_or(result, |why| Err(CallError::permanent(why)))
    }

    fn assign(&self, call: Option<Arc<Call>>) {
        locked(&self.cassette.calls).insert(self.secret.clone(), call);
    }
}

/// For a function that panicked.
impl Drop for Address {
    fn drop(&mut self) {
        self.assign(None);
    }
}
