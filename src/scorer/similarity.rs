//! How near an output is to an expected answer, in a model's vectors.

use super::local::{self, Answers, Method};
use crate::metric::{Built, Declaration, Kind, Measure, ReadingOptions, kinds};
use crate::models::{BertScorer, Embedder, ModelKeys, defaults};
use crate::setting::{Count, Section, section};

pub(super) const KINDS: &[Kind] = kinds! {
    /// The cosine of the output's embedding and an expected answer's, from a local model. Blind to
    /// negation.
    metric "embedding_similarity" => [ModelKeys::KEYS, ReadingOptions::EXTRACT_KEYS],
        |it| local::build(Cosine, it, defaults::EMBEDDING, ());
    /// How well the tokens of the output and of an expected answer match in a local model. Blind to
    /// negation.
    metric "bertscore" => [ModelKeys::KEYS, BertScore::KEYS, ReadingOptions::EXTRACT_KEYS],
        bertscore;
};

fn bertscore(declaration: &Declaration<'_>) -> Built {
    let method: BertScore = declaration.options()?;
    let layer = method.layer.map(|Count(layer)| layer);
    local::build(method, declaration, defaults::BERTSCORE, layer)
}

struct Cosine;

impl Method for Cosine {
    type Task = Embedder;

    fn definition(&self) -> String {
        "embedding_similarity v1".into()
    }

    fn ask(&self, model: &Embedder, pairs: &[(&str, &str)]) -> Answers {
        model.cosines(pairs)
    }
}

section! {
    struct BertScore {
        /// The layer whose vectors are matched, from 1. If left out, the one that the `bert-score`
        /// package uses for a model that it knows, and otherwise the last.
        layer: Option<Count<1000>>,
        /// `f` (the default), `precision` or `recall`.
        measure: Measure = Measure::F,
    }
}

impl Method for BertScore {
    type Task = BertScorer;

    fn definition(&self) -> String {
        let layer = self.layer.map_or(String::new(), |Count(layer)| format!(" layer={layer}"));
        format!("bertscore v1 measure={}{layer}", self.measure)
    }

    fn ask(&self, model: &BertScorer, pairs: &[(&str, &str)]) -> Answers {
        let measured = |[precision, recall]: [f32; 2]| match self.measure {
            Measure::Precision => precision,
            Measure::Recall => recall,
            Measure::F if precision <= 0.0 || recall <= 0.0 => 0.0,
            Measure::F => 2.0 * precision * recall / (precision + recall),
        };
        Ok(model.scores(pairs)?.into_iter().map(|both| both.map(measured)).collect())
    }
}
