//! One vector for each text, as sentence-transformers makes it.

use std::collections::BTreeMap;

use candle_core::{Device, Result as Computed, Tensor};
use serde::Deserialize;

use super::files::inside;
use super::memo::{Memo, Numbers};
use super::network::{Config, Network, unit_rows};
use super::tokens::{Sequence, Tokenizer};
use super::{Files, batches, explain};
use crate::error::Problem;
use crate::models::{Task, Windowed};

pub(crate) struct Embedder {
    network: Network,
    tokenizer: Tokenizer,
    pooling: Pooling,
    memo: Memo,
}

/// The vectors of a corpus, one a row.
pub(crate) struct Index(Tensor);

#[derive(Clone, Copy)]
enum Pooling {
    Mean,
    FirstToken,
}

impl Task for Embedder {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let config = Config::of_encoder(files)?;
        let (pooling, trained_length) = recipe(files)?;
        let limit = config.limit().min(trained_length.unwrap_or(usize::MAX));
        let (network, tokenizer, _) = Network::load(files, &config, limit)?;
        Ok(Self { network, tokenizer, pooling, memo: files.memo("embedding v1") })
    }
}

/// The pooling and the longest sequence that sentence-transformers' files ask for. A plain encoder
/// has no such files, and is mean-pooled.
fn recipe(files: &Files) -> Result<(Pooling, Option<usize>), Problem> {
    #[derive(Deserialize)]
    struct Module {
        path: String,
        r#type: String,
    }
    #[derive(Deserialize)]
    struct Lengths {
        #[serde(alias = "model_max_length")]
        max_seq_length: Option<f64>,
    }
    let unsupported = |what: String| {
        Problem::new(format!("{what} is not supported"))
            .help("choose a model that only pools its tokens, by their mean or by the first")
    };
    let Some(modules) = files.optional_json::<Vec<Module>>("modules.json")? else {
        return Ok((Pooling::Mean, None));
    };
    let mut pooling = Pooling::Mean;
    for Module { path, r#type } in modules {
        match r#type.rsplit('.').next() {
            Some("Transformer" | "Normalize") => {}
            Some("Pooling") => {
                let settings: BTreeMap<String, serde_json::Value> =
                    files.json(&format!("{}/config.json", inside(&path)?))?;
                // Older versions write a switch for each mode, and newer ones its name.
                let modes = settings.iter().filter_map(|(key, value)| match &**key {
                    "pooling_mode" => value.as_str(),
                    _ => key.strip_prefix("pooling_mode_").filter(|_| value == true),
                });
                pooling = match modes.collect::<Vec<_>>()[..] {
                    ["mean" | "mean_tokens"] => Pooling::Mean,
                    ["cls" | "cls_token"] => Pooling::FirstToken,
                    ref other => return Err(unsupported(format!("pooling by {other:?}"))),
                };
            }
            _ => return Err(unsupported(format!("its module `{type}`"))),
        }
    }
    for file in ["sentence_bert_config.json", "tokenizer_config.json"] {
        if let Some(Lengths { max_seq_length: Some(length) }) = files.optional_json(file)? {
            return Ok((pooling, Some(length as usize)));
        }
    }
    Ok((pooling, None))
}

impl Embedder {
    pub fn cosines(&self, pairs: &[(&str, &str)]) -> Result<Vec<Windowed<f32>>, String> {
        let vectors = self.embed(pairs.iter().flat_map(|&(one, other)| [one, other]))?;
        let cosine = |[one, other]: &[Numbers; 2]| Windowed {
            value: one.value.iter().zip(&other.value).map(|(a, b)| f64::from(a * b)).sum::<f64>()
                as f32,
            windows: one.windows.max(other.windows),
        };
        Ok(vectors.as_chunks().0.iter().map(cosine).collect())
    }

    pub fn index(&self, passages: &[&str]) -> Result<Index, String> {
        // A large corpus is cached in chunks, so that an interrupted run keeps its work.
        const AT_A_TIME: usize = 8192;
        let mut numbers = Vec::new();
        for passages in passages.chunks(AT_A_TIME) {
            let vectors = self.embed(passages.iter().copied())?;
            vectors.iter().for_each(|vector| numbers.extend_from_slice(&vector.value));
        }
        Tensor::from_vec(numbers, (passages.len(), ()), &Device::Cpu).map(Index).map_err(explain)
    }

    /// The cosine of `query` with each passage.
    pub fn search(&self, index: &Index, query: &str) -> Result<Vec<f32>, String> {
        let query = self.index(&[query])?;
        let cosines = || index.0.matmul(&query.0.t()?)?.flatten_all()?.to_vec1();
        cosines().map_err(explain)
    }

    /// A unit vector for each text. A long text gets the mean over its near-equal windows.
    fn embed<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Result<Vec<Numbers>, String> {
        let pool = |_: &Sequence, states: Tensor| match self.pooling {
            Pooling::Mean => unit_rows(&sum_of_rows(&states)?),
            Pooling::FirstToken => unit_rows(&states.narrow(0, 0, 1)?),
        };
        let join = |windows: Vec<Tensor>| {
            let vector = unit_rows(&sum_of_rows(&Tensor::cat(&windows, 0)?)?)?;
            Ok(Windowed { value: vector.flatten_all()?.to_vec1()?, windows: windows.len() })
        };
        self.memo.each(texts.map(|text| [text.trim()]), |new| {
            let texts = self.tokenizer.singles(new.as_flattened().iter().copied(), &[])?;
            batches::run(&self.network, &texts, pool)?.into_iter().map(join).collect()
        })
    }
}

/// Uses a matrix product, which is many times faster than candle's sum down a column.
fn sum_of_rows(matrix: &Tensor) -> Computed<Tensor> {
    Tensor::ones((1, matrix.dim(0)?), matrix.dtype(), &Device::Cpu)?.matmul(matrix)
}
