//! The systems under test. One file a kind.

mod bm25;
mod command;
mod corpus;
mod declared;
mod dense;
mod events;
mod exchange;
mod function;
mod highest;
mod http;
mod model;
mod overlay;
mod pointer;
mod query;
mod recorded;
mod rerank;
mod rrf;
mod settings;
mod tool_loop;
mod tools;

pub(crate) use crate::client::{CallError, Retry};
pub(crate) use declared::DeclaredTarget;
pub(crate) use function::caller;
pub(crate) use overlay::merged;
#[cfg(feature = "cli")]
pub(crate) use settings::DEFAULT_MAX_REPEATS;
pub(crate) use settings::{CallKind, Repeats, RunSettings};

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::case::{Case, Part, Reply, Request, Step};
use crate::cassette::Cassette;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::Schema;

/// The registry: one line a file.
const FAMILIES: &[&[Kind]] = &[
    function::KINDS,
    recorded::KINDS,
    command::KINDS,
    http::KINDS,
    model::KINDS,
    bm25::KINDS,
    dense::KINDS,
    rrf::KINDS,
    rerank::KINDS,
];

pub(crate) struct Kind {
    pub name: &'static str,
    /// One sentence, for editors.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub about: &'static str,
    pub schema: fn() -> Schema,
    /// Checks the settings. Listing tests does this too, so it calls nothing and needs no key.
    pub build: fn(&Node, &Setup<'_>) -> Built,
}

pub(crate) type Built = Result<Box<dyn Target>, Problems>;
pub(crate) type Started = Result<Arc<dyn Caller>, Problems>;

/// What a target may need from around it.
pub(crate) struct Setup<'a> {
    /// The folder of the suite's file.
    pub folder: &'a Path,
    /// The harness's functions; `None` in the binary, which has none.
    pub functions: Option<&'a Functions>,
    pub repeats: Repeats,
}

pub(crate) type Functions = BTreeMap<String, Arc<dyn Caller>>;

/// A target whose settings are valid, and which has not been started.
pub(crate) trait Target: Send + Sync {
    /// Comes before `start`. `scratch` is a folder for caches, which may not exist yet.
    fn load_models(&self, _scratch: &Path) -> Result<(), Problems> {
        Ok(())
    }

    /// Does the costly set-up, and reads keys from the environment.
    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started;

    /// All that decides its replies, without secrets or absolute paths. Stored replies are used
    /// only for the same one.
    fn identity(&self) -> String;

    /// The files that it is started from. `None` if no code of the user's is behind it.
    fn programs(&self) -> Option<Vec<PathBuf>> {
        Some(Vec::new())
    }

    /// Unless it says otherwise, a target is taken to cost something and to vary.
    fn call_kind(&self) -> CallKind {
        CallKind::External
    }

    /// Of a target that is not [`CallKind::External`]: how many replies it has to each case, where
    /// asking again would only repeat them.
    fn replies_held(&self) -> usize {
        1
    }

    /// The paid calls that one reply to `case` is likely to take.
    #[cfg(feature = "cli")]
    fn usual_calls(&self, _case: &Case) -> usize {
        1
    }

    /// Whether its replies can have this part; `true` if only a call can tell.
    fn gives(&self, _part: Part<'_>) -> bool {
        true
    }

    /// Whether it can get the results of its tools from a request's stubs.
    fn takes_stubs(&self) -> bool {
        false
    }

    /// At load: whether it can be asked these cases. Returns warnings. Listing tests does this too.
    fn admit(&self, _cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        Ok(Vec::new())
    }

    /// Whether this program can call it at all, as the binary cannot call a function.
    fn reachable(&self) -> Result<(), Problems> {
        Ok(())
    }

    /// Refuses recorded replies that may hold unread tool calls. Only a suite that checks calls asks this.
    fn check_for_unread_calls(&self) -> Result<(), Problems> {
        Ok(())
    }

    /// Reads the data that `start` would, which may be large, and calls nothing. Returns warnings.
    fn check_data(&self, _cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        Ok(Vec::new())
    }
}

/// A started target. Many threads call it at once.
pub(crate) trait Caller: Send + Sync {
    fn call(&self, request: &Request) -> Result<Reply, CallError>;

    /// A call of several requests gives each to `attempts`, so that a retry pays for no earlier one again.
    fn call_in_steps(&self, request: &Request, attempts: Attempts<'_>) -> Result<Reply, CallError> {
        attempts(&|| self.call(request).map(Step::from)).map(|step| step.reply)
    }
}

pub(crate) type Attempt<'a> = &'a dyn Fn() -> Result<Step, CallError>;
/// Makes one step of a call under the run's retries, rate and time-out, and counts its tokens.
pub(crate) type Attempts<'a> = &'a mut dyn FnMut(Attempt<'_>) -> Result<Step, CallError>;

impl<F: Fn(&Request) -> Result<Reply, CallError> + Send + Sync> Caller for F {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        self(request)
    }
}

impl RunSettings {
    /// The most replies that `target` gives to a case. Without one, each case holds its only reply.
    pub fn repeats_of(&self, target: Option<&dyn Target>) -> usize {
        match target {
            _ if !self.is_auto() => self.most_repeats(),
            Some(target) if target.call_kind() == CallKind::External => self.most_repeats(),
            target => target.map_or(1, Target::replies_held),
        }
    }
}
