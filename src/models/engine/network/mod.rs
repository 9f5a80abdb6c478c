//! The networks themselves.
//!
//! candle-transformers is not used. It pads each batch, which wastes time and lets a text's result
//! depend on its neighbours, and its Llama gives only the last token's logits. Here a batch is one
//! matrix with a row for each token, and attention is computed for each sequence separately.

mod config;
mod encoder;
mod head;
mod layers;
mod llama;
mod relative;

use candle_core::{Result, Tensor};

pub(super) use config::{Config, Family};
pub(super) use head::Head;
pub(super) use layers::{Weights, unit_rows};

use self::encoder::Encoder;
use self::llama::Llama;
use super::tokens::{Sequence, Tokenizer};
use super::{Files, bad_weights};
use crate::error::Problem;

pub(super) struct Network {
    pub name: String,
    body: Body,
}

enum Body {
    Encoder(Encoder),
    Llama(Llama),
}

impl Network {
    /// Also returns the tokenizer, for up to `limit` tokens, and the weights, for a task's head.
    pub fn load(
        files: &Files,
        config: &Config,
        limit: usize,
    ) -> std::result::Result<(Self, Tokenizer, Weights), Problem> {
        // Both are slow, so they load side by side. Not on rayon, whose threads other models use.
        let (tokenizer, weights) = std::thread::scope(|scope| {
            let tokenizer = scope.spawn(|| Tokenizer::load(files, limit));
            let weights = Weights::load(files);
            (tokenizer.join(), weights)
        });
        let tokenizer =
            tokenizer.unwrap_or_else(|_| Err(Problem::new("its tokenizer is malformed")))?;
        let weights = weights?;
        let body = match config.family {
            Family::Llama => Llama::load(config, &weights, limit).map(Body::Llama),
            _ => Encoder::load(config, &weights).map(Body::Encoder),
        };
        let network = Self { name: files.name().into(), body: body.map_err(bad_weights)? };
        // Weights of the wrong shape fail here, once, and not in every case.
        let trial = Sequence { ids: vec![0; 2], segments: vec![0; 2], ..Sequence::default() };
        network.forward(&[&trial]).map_err(bad_weights)?;
        Ok((network, tokenizer, weights))
    }

    /// For each sequence, the last layer: a row for each token.
    pub fn forward(&self, batch: &[&Sequence]) -> Result<Vec<Tensor>> {
        let states = match &self.body {
            Body::Encoder(encoder) => encoder.forward(batch),
            Body::Llama(llama) => llama.forward(batch),
        };
        layers::split(&states?, batch)
    }
}
