//! Cross-encoders, which read two texts together: for entailment, and for relevance.

use candle_core::{Result as Computed, Tensor};
use rayon::prelude::*;

use super::memo::{Memo, Numbers};
use super::network::{Config, Head, Network};
use super::tokens::{Order, Sequence, Tokenizer};
use super::{Files, bad_weights, batches};
use crate::error::{Problem, listed};
use crate::models::{Task, Windowed};

struct CrossEncoder {
    network: Network,
    tokenizer: Tokenizer,
    head: Head,
    memo: Memo,
}

impl CrossEncoder {
    fn load(files: &Files, config: &Config, task: &str) -> Result<Self, Problem> {
        let (network, tokenizer, weights) = Network::load(files, config, config.limit())?;
        let head = Head::load(config, &weights).map_err(bad_weights)?;
        Ok(Self { network, tokenizer, head, memo: files.memo(task) })
    }

    /// Applies `score` to the logits of each claim and its evidence. If the two are too long to
    /// read together, each window of the claim takes its best window of the evidence, and the claim
    /// gets the score of its worst window.
    fn scores<'a, const N: usize>(
        &self,
        pairs: impl Iterator<Item = [&'a str; 2]>,
        order: Order,
        score: impl Fn(&[f32]) -> [f32; N] + Sync,
    ) -> Result<Vec<Windowed<[f32; N]>>, String> {
        let read = |_: &Sequence, states: Tensor| Ok(score(&self.head.logits(&states)?));
        let results = self.memo.each(pairs, |new| {
            let split =
                |[claim, evidence]: &[&str; 2]| self.tokenizer.pairs(claim, evidence, order);
            let claims: Vec<_> = new.par_iter().map(split).collect::<Computed<_>>()?;
            let sizes: Vec<usize> = claims.iter().map(Vec::len).collect();
            let parts: Vec<_> = claims.into_iter().flatten().collect();
            let mut parts = batches::run(&self.network, &parts, read)?.into_iter();
            let join = |size: usize| {
                let parts: Vec<Vec<[f32; N]>> = parts.by_ref().take(size).collect();
                let joined = |at: usize| {
                    let best = |part: &Vec<[f32; N]>| {
                        part.iter().map(|scores| scores[at]).reduce(f32::max)
                    };
                    parts.iter().filter_map(best).reduce(f32::min).unwrap_or(f32::NAN)
                };
                Windowed {
                    value: (0..N).map(joined).collect(),
                    windows: parts.iter().map(Vec::len).sum(),
                }
            };
            Ok(sizes.into_iter().map(join).collect())
        })?;
        let fixed = |result: Numbers| result.map(|value| std::array::from_fn(|at| value[at]));
        Ok(results.into_iter().map(fixed).collect())
    }
}

pub(crate) struct Entailer {
    model: CrossEncoder,
    /// The index of the label, which differs from model to model.
    entailment: usize,
    neutral: Option<usize>,
}

impl Task for Entailer {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let config = Config::of_encoder(files)?;
        let label =
            |name| config.id2label.values().position(|it| it.to_lowercase().starts_with(name));
        let Some(entailment) = label("entail") else {
            let message = match listed(config.id2label.values()) {
                labels if labels.is_empty() => "it has no labels".into(),
                labels => format!("none of its labels ({labels}) is `entailment`"),
            };
            return Err(Problem::new(message).help("choose a model that was trained for NLI"));
        };
        let model = CrossEncoder::load(files, &config, "entailment v1")?;
        Ok(Self { model, entailment, neutral: label("neutral") })
    }
}

impl Entailer {
    /// The probability that each premise entails its hypothesis, with and without `neutral`.
    pub fn probabilities(&self, pairs: &[(&str, &str)]) -> Result<Vec<Windowed<[f32; 2]>>, String> {
        let softmax = |logits: &[f32]| {
            [None, self.neutral].map(|ignored| {
                let labels = (0..logits.len()).filter(|&label| Some(label) != ignored);
                let odds = labels.map(|label| (logits[label] - logits[self.entailment]).exp());
                odds.sum::<f32>().recip()
            })
        };
        let pairs = pairs.iter().map(|(premise, hypothesis)| [hypothesis.trim(), premise.trim()]);
        self.model.scores(pairs, Order::EvidenceFirst, softmax)
    }
}

pub(crate) struct Reranker(CrossEncoder);

impl Task for Reranker {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let config = Config::of_encoder(files)?;
        if config.id2label.len() != 1 {
            return Err(Problem::new("it does not give one score for a query and a passage")
                .help("choose a cross-encoder for reranking, or another `method`"));
        }
        CrossEncoder::load(files, &config, "relevance v1").map(Self)
    }
}

impl Reranker {
    /// The logit of each passage.
    pub fn scores(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>, String> {
        let pairs = passages.iter().map(|passage| [query.trim(), passage.trim()]);
        let scores = self.0.scores(pairs, Order::ClaimFirst, |logits| [logits[0]])?;
        Ok(scores.into_iter().map(|score| score.value[0]).collect())
    }
}
