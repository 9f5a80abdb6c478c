//! Where a function finds a service that its suite's cassette records.

use std::fmt::{self, Debug, Display};

use crate::error::listed;

/// The address and the key to give a client, from [`Request::service`](super::Request::service).
///
/// The address is for one call, so make the client anew in each.
#[derive(Clone)]
#[non_exhaustive]
pub struct Service {
    pub(crate) name: String,
    pub(crate) url: String,
    pub(crate) key: String,
}

impl Service {
    /// What to use in place of the service's base URL. For `openai` that is `https://api.openai.com/v1`,
    /// so a client adds `/chat/completions`.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The service's key while requests are sent. It is a placeholder under `replay`, and if no key is set.
    pub fn key(&self) -> &str {
        &self.key
    }
}

/// Leaves out the key.
impl Debug for Service {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Service").field("name", &self.name).finish_non_exhaustive()
    }
}

/// A function asked for a service that its suite does not list under `cassette`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownService(String);

impl UnknownService {
    pub(super) fn new(name: &str, known: &[Service]) -> Self {
        let mend = match known {
            [] => format!("add `cassette: {{services: [{name}]}}` to it"),
            _ => format!("its `cassette` has {}", listed(known.iter().map(|it| &it.name))),
        };
        Self(format!("the suite has no service `{name}`; {mend}"))
    }
}

impl Display for UnknownService {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for UnknownService {}
