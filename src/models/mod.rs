//! Local models. Only `engine` needs the `models` feature, so suites parse the same without it.

#[cfg_attr(not(feature = "models"), path = "absent.rs")]
mod engine;
mod results;
mod source;

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

pub(crate) use engine::{BertScorer, Colbert, Embedder, Entailer, LanguageModel, Reranker};
pub(crate) use results::{Surprisal, Windowed};
pub(crate) use source::{ModelKeys, Pinned, defaults};

use self::source::Source;
use crate::error::{Place, Problem, Problems};
use crate::threads::locked;

/// What a model is used for, which decides what is read of its files.
pub(crate) trait Task: Sized + Send + Sync + 'static {
    type Settings: Debug + Send + Sync;

    fn load(files: &engine::Files, settings: &Self::Settings) -> Result<Self, Problem>;
}

/// A model that a suite names. Nothing is downloaded or read until it is loaded.
pub(crate) struct Model<T: Task> {
    source: Source,
    settings: T::Settings,
    /// Where the suite names it.
    place: Place,
    loaded: OnceLock<Arc<Loaded<T>>>,
}

struct Loaded<T> {
    task: T,
    /// From [`engine::Files::identity`].
    identity: String,
}

impl<T: Task> Model<T> {
    /// `place` is that of the metric or target, and `folder` that of its suite.
    pub fn declare(
        keys: ModelKeys,
        default: Pinned,
        settings: T::Settings,
        place: &Place,
        folder: &Path,
    ) -> Result<Self, Problems> {
        let place = keys.model.as_ref().map_or(place, |model| &model.place).clone();
        let source = Source::new(keys, default, folder)?;
        Ok(Self { source, settings, place, loaded: OnceLock::new() })
    }

    /// Downloads and reads the model. The result, even a failure, is shared by the whole process.
    pub fn load(&self, scratch: &Path) -> Result<(), Problems> {
        type Slot = Arc<OnceLock<Result<Arc<dyn Any + Send + Sync>, Problem>>>;
        static SLOTS: LazyLock<Mutex<HashMap<(TypeId, String), Slot>>> =
            LazyLock::new(Mutex::default);
        let key = (TypeId::of::<T>(), format!("{:?}", (&self.source, &self.settings, scratch)));
        let slot = locked(&SLOTS).entry(key).or_default().clone();
        let loaded = slot.get_or_init(|| {
            let files = engine::Files::open(&self.source, scratch)?;
            let task = T::load(&files, &self.settings)?;
            Ok(Arc::new(Loaded { task, identity: files.identity().into() }))
        });
        let loaded = loaded.clone().map_err(|why| Problem {
            message: format!("cannot load the model `{}`: {}", self.source.name(), why.message),
            place: Some(self.place.clone()),
            ..why
        })?;
        // The key holds the type, so the cast succeeds.
        if let Ok(loaded) = loaded.downcast() {
            self.loaded.get_or_init(|| loaded);
        }
        Ok(())
    }

    pub fn get(&self) -> Result<&T, String> {
        self.loaded.get().map(|loaded| &loaded.task).ok_or_else(|| "the model is not loaded".into())
    }

    /// After loading, this names the exact weights: a commit, or a digest of a folder's files.
    pub fn signature(&self) -> String {
        self.loaded.get().map_or_else(|| self.declared(), |loaded| loaded.identity.clone())
    }

    /// The model as the suite names it, which is the same before and after loading.
    pub fn declared(&self) -> String {
        self.source.to_string()
    }
}
