//! BERTScore (Zhang et al., 2020), without idf weights or rescaling.

use candle_core::{Result as Computed, Tensor};

use super::memo::{Memo, Numbers};
use super::network::{Config, Family, Network, unit_rows};
use super::tokens::{Sequence, Tokenizer};
use super::{Files, batches};
use crate::error::Problem;
use crate::models::{Task, Windowed};

/// The layers that the `bert-score` package uses, having tuned them on WMT16.
const TUNED_LAYERS: [(&str, usize); 7] = [
    ("distilbert-base-uncased", 5),
    ("bert-base-uncased", 9),
    ("bert-base-multilingual-cased", 9),
    ("roberta-base", 10),
    ("roberta-large", 17),
    ("xlm-roberta-base", 9),
    ("xlm-roberta-large", 17),
];

pub(crate) struct BertScorer {
    network: Network,
    tokenizer: Tokenizer,
    /// RoBERTa tokenises a word differently after a space, so a space is put before the text.
    prefix: &'static str,
    memo: Memo,
}

impl Task for BertScorer {
    /// The layer, from 1.
    type Settings = Option<usize>;

    fn load(files: &Files, layer: &Option<usize>) -> Result<Self, Problem> {
        let mut config = Config::of_encoder(files)?;
        // A folder's name is not in the signature, so it must not decide a score.
        let name = files.hub_name().and_then(|name| name.rsplit('/').next());
        let tuned = TUNED_LAYERS.iter().find(|tuned| Some(tuned.0) == name).map(|tuned| tuned.1);
        let layer = layer.or(tuned).unwrap_or(config.num_hidden_layers);
        if layer > config.num_hidden_layers {
            return Err(Problem::new(format!("it has no layer {layer}"))
                .help(format!("give `layer` a number up to {}", config.num_hidden_layers)));
        }
        config.num_hidden_layers = layer;
        let (network, tokenizer, _) = Network::load(files, &config, config.limit())?;
        let prefix = if config.family == Family::Roberta { " " } else { "" };
        let memo = files.memo(&format!("bertscore v1 layer={layer}"));
        Ok(Self { network, tokenizer, prefix, memo })
    }
}

/// A window's unit vectors: with the model's markers, and without them.
type Vectors = (Tensor, Tensor);

impl BertScorer {
    /// For each candidate and reference, the precision and the recall.
    pub fn scores(&self, pairs: &[(&str, &str)]) -> Result<Vec<Windowed<[f32; 2]>>, String> {
        // Every token's vector is held until its pair is scored.
        const AT_A_TIME: usize = 64;
        let pairs = pairs.iter().map(|(candidate, reference)| [candidate.trim(), reference.trim()]);
        let results = self.memo.each(pairs, |new| {
            let scores = new.chunks(AT_A_TIME).map(|pairs| self.compute(pairs));
            Ok(scores.collect::<Computed<Vec<_>>>()?.concat())
        })?;
        let two = |Numbers { value, windows }| Windowed { value: [value[0], value[1]], windows };
        Ok(results.into_iter().map(two).collect())
    }

    fn compute(&self, pairs: &[[&str; 2]]) -> Computed<Vec<Numbers>> {
        let texts: Vec<_> =
            pairs.iter().flatten().map(|text| [self.prefix, text].concat()).collect();
        let texts = self.tokenizer.singles(texts.iter().map(String::as_str), &[])?;
        let vectors = batches::run(&self.network, &texts, |sequence: &Sequence, states| {
            let all = unit_rows(&states)?;
            let text = all.narrow(0, sequence.text.start, sequence.text.len())?;
            Ok((all, text))
        })?;
        let score = |[candidate, reference]: &[Vec<Vectors>; 2]| {
            let value = vec![matched(candidate, reference)?, matched(reference, candidate)?];
            Ok(Windowed { value, windows: candidate.len().max(reference.len()) })
        };
        vectors.as_chunks().0.iter().map(score).collect()
    }
}

/// The mean cosine of each token with its nearest in the other text. As in `bert-score`, markers
/// such as `[CLS]` can be the nearest, but are not in the mean.
fn matched(text: &[Vectors], other: &[Vectors]) -> Computed<f32> {
    if text.iter().chain(other).any(|(_, tokens)| tokens.elem_count() == 0) {
        return Ok(0.0);
    }
    let others = Tensor::cat(&other.iter().map(|(all, _)| all).collect::<Vec<_>>(), 0)?.t()?;
    let nearest = text.iter().map(|(_, tokens)| tokens.matmul(&others)?.max(1));
    Tensor::cat(&nearest.collect::<Computed<Vec<_>>>()?, 0)?.mean_all()?.to_scalar()
}
