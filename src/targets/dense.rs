//! Search by meaning: the passages whose embeddings are nearest to the query's.

use std::path::Path;
use std::sync::Arc;

use super::corpus::CorpusFiles;
use super::highest::highest;
use super::query::{query, require_queries};
use super::{Built, CallError, CallKind, Kind, RunSettings, Setup, Started, Target};
use crate::case::{Case, Part, Reply, Request};
use crate::cassette::Cassette;
use crate::dataset::Source;
use crate::document::Node;
use crate::error::{Problem, Problems, require_feature};
use crate::models::{Embedder, Model, ModelKeys, defaults};
use crate::setting::{Count, Key, Located, Section, check_keys, map_schema, section};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "dense",
    about: "Search over a corpus by embeddings from a local model.",
    schema: || map_schema(KEYS),
    build,
}];

const KEYS: &[&[Key]] = &[Settings::KEYS, ModelKeys::KEYS];

section! {
    struct Settings {
        /// The passages: rows with `id` and `text`, or a SQuAD file.
        corpus: Located<Source>,
        /// How many passages to retrieve.
        k: Count = Count(20),
        /// Goes before each query, like E5's `query: `. If left out, the prompt that the model has saved.
        query_prefix: Option<String>,
        /// Goes before each passage, like E5's `passage: `. If left out, the prompt that the model has saved.
        passage_prefix: Option<String>,
    }
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    check_keys(node, KEYS)?;
    let Settings { corpus, k: Count(k), query_prefix, passage_prefix } = Settings::read_keys(node)?;
    let keys = ModelKeys::read_keys(node)?;
    require_feature!("models", &node.place);
    let model = Arc::new(Model::declare(keys, defaults::EMBEDDING, (), &node.place, setup.folder)?);
    let corpus = CorpusFiles::find(&corpus, setup.folder)?;
    Ok(Box::new(Dense { corpus, model, k, query_prefix, passage_prefix }))
}

struct Dense {
    corpus: CorpusFiles,
    model: Arc<Model<Embedder>>,
    k: usize,
    query_prefix: Option<String>,
    passage_prefix: Option<String>,
}

impl Target for Dense {
    fn load_models(&self, scratch: &Path) -> Result<(), Problems> {
        self.model.load(scratch)
    }

    fn start(&self, _: &RunSettings, _: Option<&Arc<Cassette>>) -> Started {
        let corpus = self.corpus.load()?;
        let texts: Vec<&str> = corpus.passages.iter().map(|it| &*it.text).collect();
        let index =
            self.model.get().and_then(|it| it.index(self.passage_prefix.as_deref(), &texts));
        let index = index.map_err(|why| Problem::new(format!("cannot embed the corpus: {why}")))?;
        let (model, prefix, k) = (Arc::clone(&self.model), self.query_prefix.clone(), self.k);
        Ok(Arc::new(move |request: &Request| {
            let query = query(&request.input);
            let nearness = model.get().and_then(|it| it.search(&index, prefix.as_deref(), &query));
            let found = highest(&nearness.map_err(CallError::permanent)?, k).into_iter();
            Ok(Reply::default().with_contexts(found.map(|found| corpus.passages[found].context())))
        }))
    }

    fn identity(&self) -> String {
        let prefixes = [&self.query_prefix, &self.passage_prefix];
        let (model, corpus) = (self.model.declared(), self.corpus.identity());
        format!("dense k={} {model} prefixes={prefixes:?} corpus={corpus}", self.k)
    }

    fn call_kind(&self) -> CallKind {
        CallKind::BuiltIn
    }

    fn gives(&self, part: Part<'_>) -> bool {
        matches!(part, Part::ContextIds | Part::ContextTexts)
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        require_queries(cases)?;
        Ok(Vec::new())
    }

    fn check_data(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        self.corpus.check(cases)
    }
}
