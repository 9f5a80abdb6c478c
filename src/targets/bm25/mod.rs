//! Keyword search over a corpus: the yardstick that any retriever should beat.

mod index;
#[cfg(test)]
mod tests;
mod tokens;

use std::sync::Arc;

use index::{Index, Weights};

use super::corpus::CorpusFiles;
use super::query::{query, require_queries};
use super::{Built, CallKind, Kind, RunSettings, Setup, Started, Target};
use crate::case::{Case, Part, Reply, Request};
use crate::cassette::Cassette;
use crate::dataset::Source;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Count, Located, Schema, Setting, Share, schema, section};

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "bm25",
    about: "Keyword search over a corpus, by Lucene's BM25.",
    schema: Settings::schema,
    build,
}];

section! {
    struct Settings {
        /// The passages: rows with `id` and `text`, or a SQuAD file.
        corpus: Located<Source>,
        /// How many passages to retrieve.
        k: Count = Count(20),
        /// How much a word's repeats in a passage count; at 0, not at all.
        k1: Saturation = Saturation(1.2),
        /// How much a passage's length counts against it, from 0 to 1.
        b: Share = Share(0.75),
    }
}

struct Saturation(f64);

impl Saturation {
    const MOST: f64 = 1000.0;
}

impl Setting for Saturation {
    fn read(node: &Node) -> Result<Self, Problems> {
        let k1 = f64::read(node).ok().filter(|k1| (0.0..=Self::MOST).contains(k1));
        let wanted = format!("a number from 0 to {}", Self::MOST);
        k1.map(Self).ok_or_else(|| node.mismatch(&wanted).help("0.9 to 2 is usual").into())
    }

    fn schema() -> Schema {
        schema!({"type": "number", "minimum": 0, "maximum": Self::MOST})
    }
}

fn build(node: &Node, setup: &Setup<'_>) -> Built {
    let Settings { corpus, k: Count(k), k1: Saturation(k1), b: Share(b) } = Settings::read(node)?;
    let corpus = CorpusFiles::find(&corpus, setup.folder)?;
    Ok(Box::new(Bm25 { corpus, k, weights: Weights { k1, b } }))
}

struct Bm25 {
    corpus: CorpusFiles,
    k: usize,
    weights: Weights,
}

impl Target for Bm25 {
    fn start(&self, _: &RunSettings, _: Option<&Arc<Cassette>>) -> Started {
        let corpus = self.corpus.load()?;
        let texts = corpus.passages.iter().map(|passage| passage.text.as_str());
        let (index, k) = (Index::new(texts, self.weights), self.k);
        Ok(Arc::new(move |request: &Request| {
            let found = index.search(&query(&request.input), k);
            let contexts = found.iter().map(|found| corpus.passages[found.passage].context());
            Ok(Reply::default().with_contexts(contexts))
        }))
    }

    fn identity(&self) -> String {
        let Weights { k1, b } = self.weights;
        format!("bm25 k={} k1={k1} b={b} corpus={}", self.k, self.corpus.identity())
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
