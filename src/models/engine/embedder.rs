//! One vector for each text, as sentence-transformers makes it.

use candle_core::{Device, Error, Result as Computed, Tensor};

use super::memo::{Memo, Numbers};
use super::network::{Config, Network, unit_rows};
use super::recipe::{Pooling, Recipe, Similarity};
use super::tokens::{Sequence, Tokenizer};
use super::{Files, batches, explain};
use crate::error::Problem;
use crate::models::{Task, Windowed};

pub(crate) struct Embedder {
    network: Network,
    tokenizer: Tokenizer,
    recipe: Recipe,
    /// The most tokens in a sequence.
    limit: usize,
    memo: Memo,
}

/// The vectors of a corpus, one a row.
pub(crate) struct Index(Tensor);

impl Task for Embedder {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let (config, recipe) = (Config::of_encoder(files)?, Recipe::read(files)?);
        let limit = config.limit().min(recipe.length.unwrap_or(usize::MAX));
        let (network, tokenizer, _) = Network::load(files, &config, limit)?;
        Ok(Self { network, tokenizer, recipe, limit, memo: files.memo("embedding v2") })
    }
}

impl Embedder {
    /// Uses the cosine whatever similarity the model was made for, since only the cosine is bounded.
    pub fn cosines(&self, pairs: &[(&str, &str)]) -> Result<Vec<Windowed<f32>>, String> {
        let texts: Vec<&str> = pairs.iter().flat_map(|&(one, other)| [one, other]).collect();
        let vectors = self.embed(self.recipe.prompt(&[]), &texts)?;
        let dot = |one: &Numbers, other: &Numbers| {
            one.value.iter().zip(&other.value).map(|(a, b)| f64::from(a * b)).sum::<f64>()
        };
        let cosine = |[one, other]: &[Numbers; 2]| {
            let squares =
                if self.has_unit_vectors() { 1.0 } else { dot(one, one) * dot(other, other) };
            let value = (dot(one, other) / squares.sqrt().max(f64::MIN_POSITIVE)) as f32;
            Windowed { value, windows: one.windows.max(other.windows) }
        };
        Ok(vectors.as_chunks().0.iter().map(cosine).collect())
    }

    /// `prefix` takes the place of the model's own prompt for passages.
    pub fn index(&self, prefix: Option<&str>, passages: &[&str]) -> Result<Index, String> {
        let prompt = prefix.unwrap_or(self.recipe.prompt(&["document", "passage", "corpus"]));
        self.rows(prompt, passages).map(Index)
    }

    /// How near `query` is to each passage, by the model's own similarity.
    pub fn search(
        &self,
        index: &Index,
        prefix: Option<&str>,
        query: &str,
    ) -> Result<Vec<f32>, String> {
        let query = self.rows(prefix.unwrap_or(self.recipe.prompt(&["query"])), &[query])?;
        let nearness = || match self.recipe.similarity() {
            Similarity::Cosine | Similarity::Dot => index.0.matmul(&query.t()?),
            Similarity::Euclidean => index.0.broadcast_sub(&query)?.sqr()?.sum(1)?.neg(),
            Similarity::Manhattan => index.0.broadcast_sub(&query)?.abs()?.sum(1)?.neg(),
        };
        nearness().and_then(|nearness| nearness.flatten_all()?.to_vec1()).map_err(explain)
    }

    fn rows(&self, prompt: &str, texts: &[&str]) -> Result<Tensor, String> {
        // A large corpus is cached in chunks, so that an interrupted run keeps its work.
        const AT_A_TIME: usize = 8192;
        let mut numbers = Vec::new();
        for texts in texts.chunks(AT_A_TIME) {
            let vectors = self.embed(prompt, texts)?;
            vectors.iter().for_each(|vector| numbers.extend_from_slice(&vector.value));
        }
        Tensor::from_vec(numbers, (texts.len(), ()), &Device::Cpu).map_err(explain)
    }

    fn has_unit_vectors(&self) -> bool {
        self.recipe.normalises || self.recipe.similarity() == Similarity::Cosine
    }

    /// A vector for each text. A long text gets the mean over its near-equal windows.
    fn embed(&self, prompt: &str, texts: &[&str]) -> Result<Vec<Numbers>, String> {
        let Recipe { pooling, skips_prompt, .. } = self.recipe;
        // A prompt that is left out of the mean is tokenised apart, so that its length is known.
        let (apart, joined) = if skips_prompt { (prompt.trim(), "") } else { ("", prompt) };
        let texts: Vec<String> = texts.iter().map(|text| [joined, text].concat()).collect();
        let mean = |rows: &Tensor| {
            let sum = sum_of_rows(rows)?;
            if self.has_unit_vectors() { unit_rows(&sum) } else { sum / rows.dim(0)? as f64 }
        };
        let join = |windows: Vec<Tensor>| {
            let vector = mean(&Tensor::cat(&windows, 0)?)?;
            Ok(Windowed { value: vector.flatten_all()?.to_vec1()?, windows: windows.len() })
        };
        self.memo.each(texts.iter().map(|text| [apart, text.trim()]), |new| {
            let lead = self.tokenizer.ids(apart)?;
            if lead.len() > self.limit / 2 {
                return Err(Error::Msg(
                    "the prompt takes over half of what the model reads".into(),
                ));
            }
            let pool = |sequence: &Sequence, states: Tensor| {
                let rows = states.dim(0)?;
                let after_lead = (sequence.text.start + lead.len()).min(rows - 1);
                let skipped = if lead.is_empty() { 0 } else { after_lead };
                mean(&match pooling {
                    Pooling::Mean => states.narrow(0, skipped, rows - skipped)?,
                    Pooling::FirstToken => states.narrow(0, 0, 1)?,
                })
            };
            let texts = self.tokenizer.singles(new.iter().map(|&[_, text]| text), &lead)?;
            batches::run(&self.network, &texts, pool)?.into_iter().map(join).collect()
        })
    }
}

/// Uses a matrix product, which is many times faster than candle's sum down a column.
fn sum_of_rows(matrix: &Tensor) -> Computed<Tensor> {
    Tensor::ones((1, matrix.dim(0)?), matrix.dtype(), &Device::Cpu)?.matmul(matrix)
}
