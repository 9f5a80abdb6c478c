//! `run.max_calls`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::document::Node;
use crate::error::{Place, Problems};
use crate::setting::{Count, Located, Schema, Setting};

/// The most paid calls that a run may make. Its clones share one count, and by default it has no limit.
#[derive(Debug, Clone, Default)]
pub(crate) struct CallCap(Option<Arc<Limit>>);

#[derive(Debug)]
struct Limit {
    most: usize,
    place: Place,
    /// It includes the calls that were refused.
    wanted: AtomicUsize,
}

impl CallCap {
    /// What a refused call fails with. The run then fails as a whole, so no report shows this.
    pub const REFUSED: &str = "`max_calls` is reached";

    /// Counts a call that is about to be made, or refuses it.
    pub fn take(&self) -> Result<(), &'static str> {
        match &self.0 {
            Some(limit) if limit.wanted.fetch_add(1, Relaxed) >= limit.most => Err(Self::REFUSED),
            _ => Ok(()),
        }
    }

    /// Counts the calls that another process has made for the same run.
    pub fn add_earlier(&self, calls: usize) {
        self.0.iter().for_each(|limit| _ = limit.wanted.fetch_add(calls, Relaxed));
    }

    /// The calls that were allowed. Without a limit they are not counted.
    pub fn taken(&self) -> Option<usize> {
        self.0.as_ref().map(|limit| limit.wanted.load(Relaxed).min(limit.most))
    }

    /// A run that needs exactly the limit has no call refused.
    pub fn has_refused(&self) -> bool {
        self.0.as_ref().is_some_and(|limit| limit.wanted.load(Relaxed) > limit.most)
    }

    /// The limit, and where the suite sets it.
    pub fn limit(&self) -> Option<(usize, &Place)> {
        self.0.as_ref().map(|limit| (limit.most, &limit.place))
    }
}

impl Setting for CallCap {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Located { value: Count(most), place } = Located::<Count>::read(node)?;
        Ok(Self(Some(Arc::new(Limit { most, place, wanted: 0.into() }))))
    }

    fn schema() -> Schema {
        <Count>::schema()
    }
}
