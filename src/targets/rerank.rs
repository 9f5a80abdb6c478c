//! Reorders another target's candidates, with a model that reads each beside the query.

use std::path::Path;
use std::sync::Arc;

use super::highest::highest;
use super::query::{query, require_queries};
use super::{
    Built, CallError, CallKind, Caller, DeclaredTarget, Kind, RunSettings, Setup, Started, Target,
};
use crate::case::{Case, Context, Part, Reply, Request};
use crate::cassette::Cassette;
use crate::document::Node;
use crate::error::{Problem, Problems, require_feature};
use crate::models::{Colbert, Model, ModelKeys, Reranker, defaults};
use crate::setting::{Count, Key, Section, check_keys, choice, map_schema, section};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "rerank",
    about: "Another target's passages, put in a new order by a local model.",
    schema: || map_schema(KEYS),
    build,
}];

const KEYS: &[&[Key]] = &[Settings::KEYS, ModelKeys::KEYS];

section! {
    struct Settings {
        /// The target that finds the candidates. Its ranking becomes a stage, named by its kind.
        of: DeclaredTarget,
        /// `cross_encoder` (the default) reads the query with each passage. `late_interaction`
        /// matches the vectors of their tokens, as ColBERT does.
        method: Method = Method::CrossEncoder,
        /// How many passages to keep.
        k: Count = Count(20),
    }
}

choice! {
    enum Method {
        CrossEncoder = "cross_encoder",
        LateInteraction = "late_interaction",
    }
}

enum Scorer {
    CrossEncoder(Model<Reranker>),
    LateInteraction(Model<Colbert>),
}

/// `F` is the first stage: a [`Target`] before it is started, and a [`Caller`] after.
struct Rerank<F> {
    first: F,
    stage: String,
    scorer: Arc<Scorer>,
    k: usize,
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    check_keys(node, KEYS)?;
    let Settings { of, method, k: Count(k) } = Settings::read_keys(node)?;
    let (keys, place, folder) = (ModelKeys::read_keys(node)?, &node.place, setup.folder);
    require_feature!("models", place);
    let scorer = Arc::new(match method {
        Method::CrossEncoder => {
            Scorer::CrossEncoder(Model::declare(keys, defaults::CROSS_ENCODER, (), place, folder)?)
        }
        Method::LateInteraction => {
            let model = Model::declare(keys, defaults::LATE_INTERACTION, (), place, folder)?;
            Scorer::LateInteraction(model)
        }
    });
    let first = of.build(setup)?;
    let kind = of.kind();
    if !first.gives(Part::ContextTexts) {
        let message = format!("`{kind}` gives no passages to rerank");
        return Err(Problem::at(of.place(), message).help("its contexts need `text`").into());
    }
    Ok(Box::new(Rerank { first, stage: kind.into(), scorer, k }))
}

impl Target for Rerank<Box<dyn Target>> {
    fn load_models(&self, scratch: &Path) -> Result<(), Problems> {
        self.first.load_models(scratch)?;
        match &*self.scorer {
            Scorer::CrossEncoder(model) => model.load(scratch),
            Scorer::LateInteraction(model) => model.load(scratch),
        }
    }

    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        let (first, scorer) = (self.first.start(settings, cassette)?, Arc::clone(&self.scorer));
        Ok(Arc::new(Rerank { first, stage: self.stage.clone(), scorer, k: self.k }))
    }

    fn identity(&self) -> String {
        let (method, model) = match &*self.scorer {
            Scorer::CrossEncoder(model) => (Method::CrossEncoder, model.declared()),
            Scorer::LateInteraction(model) => (Method::LateInteraction, model.declared()),
        };
        format!("rerank k={} method={method} {model} of={:?}", self.k, self.first.identity())
    }

    fn call_kind(&self) -> CallKind {
        self.first.call_kind().max(CallKind::BuiltIn)
    }

    fn gives(&self, part: Part<'_>) -> bool {
        match part {
            Part::Output => false,
            Part::Stage(stage) if stage == self.stage => self.first.gives(Part::ContextIds),
            _ => self.first.gives(part),
        }
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        require_queries(cases)?;
        self.first.admit(cases)
    }

    fn reachable(&self) -> Result<(), Problems> {
        self.first.reachable()
    }

    fn check_data(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        self.first.check_data(cases)
    }
}

impl Caller for Rerank<Arc<dyn Caller>> {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let blame = |error: CallError| error.of(format_args!("`{}` in `rerank`", self.stage));
        let mut reply = self.first.call(request).map_err(blame)?;
        let candidates = std::mem::take(&mut reply.contexts);
        let texts: Option<Vec<&str>> = candidates.iter().map(Context::text).collect();
        let texts = texts.ok_or_else(|| {
            CallError::permanent("a context has no text to rerank it by; give each as `{id, text}`")
        })?;
        let query = query(&request.input);
        let scores = match &*self.scorer {
            Scorer::CrossEncoder(model) => model.get().and_then(|it| it.scores(&query, &texts)),
            Scorer::LateInteraction(model) => model.get().and_then(|it| it.scores(&query, &texts)),
        };
        let kept = highest(&scores.map_err(CallError::permanent)?, self.k);
        if let Some(ids) = candidates.iter().map(Context::id).collect::<Option<Vec<_>>>() {
            reply = reply.with_stage(&self.stage, ids);
        }
        // The output is dropped, since it was written from the passages in their old order.
        reply.output = None;
        Ok(reply.with_contexts(kept.into_iter().map(|place| candidates[place].clone())))
    }
}
