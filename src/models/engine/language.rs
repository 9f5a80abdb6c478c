//! How likely a causal language model finds a text.

use candle_core::{Device, Result as Computed, Tensor};

use super::memo::{Memo, Numbers, joined};
use super::network::{Config, Network};
use super::tokens::{Sequence, Tokenizer};
use super::{Files, bad_weights, batches};
use crate::error::Problem;
use crate::models::{Surprisal, Task, Windowed};

/// Longer windows cost far more on a processor, and lower a perplexity little.
const LONGEST_WINDOW: usize = 1024;

pub(crate) struct LanguageModel {
    network: Network,
    tokenizer: Tokenizer,
    /// From a token's last layer to the logits of the next token.
    vocabulary: Tensor,
    /// Goes before a text, so that its first token is scored too.
    start: u32,
    window: usize,
    memo: Memo,
}

impl Task for LanguageModel {
    type Settings = ();

    fn load(files: &Files, (): &()) -> Result<Self, Problem> {
        let config = Config::of_decoder(files)?;
        let start = config.bos_token_id.ok_or_else(|| {
            Problem::new("it has no token that starts a text")
                .help("set `bos_token_id` in its `config.json`")
        })?;
        let window = config.limit().min(LONGEST_WINDOW);
        let (network, tokenizer, weights) = Network::load(files, &config, window)?;
        let tied = || weights.get("embed_tokens.weight");
        let matrix = weights
            .get("lm_head.weight")
            .or_else(|lack| if config.tie_word_embeddings { tied() } else { Err(lack) });
        let vocabulary = matrix.and_then(|matrix| matrix.t()).map_err(bad_weights)?;
        Ok(Self { network, tokenizer, vocabulary, start, window, memo: files.memo("surprisal v1") })
    }
}

impl LanguageModel {
    pub fn surprisals(&self, texts: &[&str]) -> Result<Vec<Windowed<Surprisal>>, String> {
        let results = self.memo.each(texts.iter().map(|&text| [text]), |new| {
            let split = |[text]: &[&str; 1]| {
                Ok(strided(&[vec![self.start], self.tokenizer.ids(text)?].concat(), self.window))
            };
            let texts = new.iter().map(split).collect::<Computed<Vec<_>>>()?;
            let nats =
                batches::run(&self.network, &texts, |window, states| self.nats(window, &states))?;
            Ok(nats.into_iter().map(joined).collect())
        })?;
        let total = |Numbers { value, windows }| {
            let nats = value.iter().copied().map(f64::from).sum();
            Windowed { value: Surprisal { nats, tokens: value.len() }, windows }
        };
        Ok(results.into_iter().map(total).collect())
    }

    /// The negative log-likelihood of each token that the window scores.
    fn nats(&self, window: &Sequence, states: &Tensor) -> Computed<Vec<f32>> {
        // A row of logits is as long as the vocabulary.
        const ROWS: usize = 64;
        let mut nats = Vec::new();
        for first in window.text.clone().step_by(ROWS) {
            let next = &window.ids[first..window.text.end.min(first + ROWS)];
            let logits = states.narrow(0, first - 1, next.len())?.matmul(&self.vocabulary)?;
            let next = Tensor::from_slice(next, (next.len(), 1), &Device::Cpu)?;
            let shares = candle_nn::ops::softmax_last_dim(&logits)?.gather(&next, 1)?;
            let shares = shares.flatten_all()?.to_vec1::<f32>()?;
            nats.extend(shares.iter().map(|share| -share.max(f32::MIN_POSITIVE).ln()));
        }
        Ok(nats)
    }
}

/// Windows that score every token after the first exactly once. In each but the first window, the
/// first half is only context.
fn strided(ids: &[u32], window: usize) -> Vec<Sequence> {
    let (mut windows, mut scored) = (Vec::new(), 1);
    while scored < ids.len() {
        let start = scored.saturating_sub(window / 2);
        let end = ids.len().min(start + window);
        let (ids, text) = (ids[start..end].to_vec(), scored - start..end - start);
        windows.push(Sequence { ids, text, ..Sequence::default() });
        scored = end;
    }
    windows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strided_windows_score_each_token_once_and_after_some_context() {
        for length in 1..40 {
            let ids: Vec<u32> = (0..length).collect();
            let windows = strided(&ids, 8);
            let scored = windows.iter().flat_map(|window| &window.ids[window.text.clone()]);
            assert!(scored.eq(&ids[1..]));
            assert!(windows.iter().all(|window| window.ids.len() <= 8));
            assert!(windows.iter().skip(1).all(|window| window.text.start == 4));
        }
    }
}
