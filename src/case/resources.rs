//! What a run lends to the metrics that call out.

use std::any::Any;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Resources {
    /// A folder for caches, which may not exist yet.
    pub scratch: PathBuf,
    /// The judge is to be asked even what an earlier run asked it.
    pub skips_verdict_cache: bool,
    /// The suite's cassette, whose type is of a later module. `Cassette::of` gives it.
    pub cassette: Option<Arc<dyn Any + Send + Sync>>,
}
