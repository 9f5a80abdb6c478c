//! Late interaction as in ColBERT (Khattab and Zaharia, 2020): each token of a query takes its
//! nearest in the passage, and their cosines add up.

use candle_core::{Device, Result as Computed, Tensor};

use super::memo::{Memo, Numbers, joined};
use super::network::{Config, Network, unit_rows};
use super::tokens::{Sequence, Tokenizer};
use super::{Files, batches, explain};
use crate::error::Problem;
use crate::models::Task;

/// A shorter query is padded with `[MASK]`, which the model has learnt to use for query expansion.
const QUERY_TOKENS: usize = 32;

pub(crate) struct Colbert {
    network: Network,
    tokenizer: Tokenizer,
    projection: Tensor,
    query_marker: u32,
    passage_marker: u32,
    mask: u32,
    /// The tokens of punctuation, which are skipped in passages.
    punctuation: Vec<u32>,
    queries: Memo,
    passages: Memo,
}

impl Task for Colbert {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let other = || {
            Problem::new("it is not a ColBERT model")
                .help("choose one laid out like `colbert-ir/colbertv2.0`, or another `method`")
        };
        let config = Config::of_encoder(files)?;
        let (network, tokenizer, weights) = Network::load(files, &config, config.limit())?;
        let id_of = |token| tokenizer.id_of(token).ok_or_else(other);
        let marks = ('!'..='~').filter(char::is_ascii_punctuation);
        Ok(Self {
            projection: weights
                .get("linear.weight")
                .and_then(|matrix| matrix.t())
                .map_err(|_| other())?,
            query_marker: id_of("[unused0]")?,
            passage_marker: id_of("[unused1]")?,
            mask: id_of("[MASK]")?,
            punctuation: marks.filter_map(|mark| tokenizer.id_of(&mark.to_string())).collect(),
            queries: files.memo("colbert query v1"),
            passages: files.memo("colbert passage v1"),
            network,
            tokenizer,
        })
    }
}

impl Colbert {
    pub fn scores(&self, query: &str, passages: &[&str]) -> Result<Vec<f32>, String> {
        let mut query = self.queries.each([[query]], |new| {
            let mut texts = self.tokenizer.singles(new[0], &[self.query_marker])?;
            for sequence in texts.iter_mut().flatten() {
                sequence.hidden = QUERY_TOKENS.saturating_sub(sequence.ids.len());
                sequence.ids.extend(std::iter::repeat_n(self.mask, sequence.hidden));
                sequence.segments.resize(sequence.ids.len(), 0);
            }
            self.vectors(&texts, &[])
        })?;
        let passages = self.passages.each(passages.iter().map(|&passage| [passage]), |new| {
            let new = new.as_flattened().iter().copied();
            self.vectors(&self.tokenizer.singles(new, &[self.passage_marker])?, &self.punctuation)
        })?;
        let matrix = |rows: Numbers| {
            Tensor::from_vec(rows.value, ((), self.projection.dim(1)?), &Device::Cpu)
        };
        let query = matrix(query.remove(0)).map_err(explain)?;
        let score = |passage| query.matmul(&matrix(passage)?.t()?)?.max(1)?.sum_all()?.to_scalar();
        passages.into_iter().map(score).collect::<Computed<_>>().map_err(explain)
    }

    /// For each text, the unit vectors of its tokens but the `skipped`, one after the other.
    fn vectors(&self, texts: &[Vec<Sequence>], skipped: &[u32]) -> Computed<Vec<Numbers>> {
        let vectors = batches::run(&self.network, texts, |sequence, states| {
            let rows = unit_rows(&states.matmul(&self.projection)?)?.to_vec2::<f32>()?;
            let kept = rows.into_iter().zip(&sequence.ids).filter(|(_, id)| !skipped.contains(id));
            Ok(kept.map(|(row, _)| row).collect::<Vec<_>>().concat())
        })?;
        Ok(vectors.into_iter().map(joined).collect())
    }
}
