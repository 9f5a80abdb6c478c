//! What a run lends to the metrics that call out.

use std::any::Any;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use super::{CallCap, Spend};

#[derive(Clone, Default)]
pub(crate) struct Resources {
    /// A folder for caches, which may not exist yet.
    pub scratch: PathBuf,
    /// The judge is to be asked even what an earlier run asked it.
    pub skips_verdict_cache: bool,
    pub max_calls: CallCap,
    /// What all the run's judges have used. A verdict from the cache or the cassette takes no call.
    pub judges_spent: Arc<Mutex<Spend>>,
    /// Only a run of mutants has this. A judge then takes what it can from the cassette and its cache,
    /// needs no key for that, and calls only while this is true.
    pub judge_may_call: Option<Arc<AtomicBool>>,
    /// The suite's cassette, whose type is of a later module. `Cassette::of` gives it.
    pub cassette: Option<Arc<dyn Any + Send + Sync>>,
}

impl Resources {
    /// What a question fails with that would take a call, while `judge_may_call` is false.
    pub const JUDGE_NOT_ASKED: &str = "the judge has not been asked yet";
}
