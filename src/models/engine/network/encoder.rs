//! BERT and its relatives, which differ in little but the names of their weights.

use candle_core::{Result, Tensor};

use super::layers::{Linear, Norm, attend, beside, by_head, gelu, look_up, split};
use super::relative::{Distances, Positions, Relative};
use super::{Config, Family, Sequence, Weights};

pub(super) struct Encoder {
    words: Tensor,
    /// DeBERTa has `relative` in their place.
    positions: Option<Tensor>,
    first_position: u32,
    relative: Option<Relative>,
    segments: Option<Tensor>,
    norm: Norm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    attention_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
    positions: Option<Positions>,
}

/// What a family's files call its stack of layers, and each part of a [`Layer`].
struct Names {
    stack: &'static str,
    query: &'static str,
    key: &'static str,
    value: &'static str,
    mix: &'static str,
    attention_norm: &'static str,
    widen: &'static str,
    narrow: &'static str,
    output_norm: &'static str,
}

const BERT: Names = Names {
    stack: "encoder.layer",
    query: "attention.self.query",
    key: "attention.self.key",
    value: "attention.self.value",
    mix: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    widen: "intermediate.dense",
    narrow: "output.dense",
    output_norm: "output.LayerNorm",
};

const DEBERTA: Names = Names {
    query: "attention.self.query_proj",
    key: "attention.self.key_proj",
    value: "attention.self.value_proj",
    ..BERT
};

const DISTILBERT: Names = Names {
    stack: "transformer.layer",
    query: "attention.q_lin",
    key: "attention.k_lin",
    value: "attention.v_lin",
    mix: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    widen: "ffn.lin1",
    narrow: "ffn.lin2",
    output_norm: "output_layer_norm",
};

impl Encoder {
    pub fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let (heads, epsilon) = (config.num_attention_heads, config.layer_norm_eps.unwrap_or(1e-12));
        let (positions, relative) = match config.family {
            Family::Deberta => (None, Some(Relative::load(config, weights, epsilon)?)),
            _ => (Some(weights.get("embeddings.position_embeddings.weight")?), None),
        };
        let names = match config.family {
            Family::DistilBert => DISTILBERT,
            Family::Deberta => DEBERTA,
            _ => BERT,
        };
        let layer = |number: usize| {
            let name = |part: &str| format!("{}.{number}.{part}", names.stack);
            let linear = |part| weights.linear(&name(part));
            let (query, key) = (linear(names.query)?, linear(names.key)?);
            let positions = relative.as_ref().map(|table| table.project(&query, &key, heads));
            Ok(Layer {
                positions: positions.transpose()?,
                query,
                key,
                value: linear(names.value)?,
                mix: linear(names.mix)?,
                attention_norm: weights.norm(&name(names.attention_norm), epsilon)?,
                widen: linear(names.widen)?,
                narrow: linear(names.narrow)?,
                output_norm: weights.norm(&name(names.output_norm), epsilon)?,
            })
        };
        Ok(Self {
            words: weights.get("embeddings.word_embeddings.weight")?,
            segments: weights.get("embeddings.token_type_embeddings.weight").ok(),
            norm: weights.norm("embeddings.LayerNorm", epsilon)?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            first_position: config.first_position(),
            positions,
            relative,
            heads,
        })
    }

    pub fn forward(&self, batch: &[&Sequence]) -> Result<Tensor> {
        let distances = |sequence: &&Sequence| {
            self.relative.as_ref().map(|table| table.distances(sequence.ids.len())).transpose()
        };
        let distances = batch.iter().map(distances).collect::<Result<Vec<_>>>()?;
        let mut states = self.embed(batch)?;
        for layer in &self.layers {
            let mixed = self.attention(layer, &states, batch, &distances)?;
            let attended = add_and_norm(&layer.mix, &mixed, &states, &layer.attention_norm)?;
            let wide = layer.widen.then(&attended, |_, strip| gelu(&strip))?;
            states = add_and_norm(&layer.narrow, &wide, &attended, &layer.output_norm)?;
        }
        Ok(states)
    }

    fn embed(&self, batch: &[&Sequence]) -> Result<Tensor> {
        let mut sum = look_up(&self.words, batch, |sequence| sequence.ids.clone())?;
        if let Some(table) = &self.segments {
            // RoBERTa has one segment for both texts.
            let last = table.dim(0)?.saturating_sub(1) as u32;
            let segments =
                |sequence: &Sequence| sequence.segments.iter().map(|&id| id.min(last)).collect();
            sum = (sum + look_up(table, batch, segments)?)?;
        }
        if let Some(table) = &self.positions {
            let positions =
                |sequence: &Sequence| (self.first_position..).take(sequence.ids.len()).collect();
            sum = (sum + look_up(table, batch, positions)?)?;
        }
        self.norm.forward(&sum)
    }

    fn attention(
        &self,
        layer: &Layer,
        states: &Tensor,
        batch: &[&Sequence],
        distances: &[Option<Distances>],
    ) -> Result<Tensor> {
        let project = |linear: &Linear| split(&linear.forward(states)?, batch);
        let (queries, keys, values) =
            (project(&layer.query)?, project(&layer.key)?, project(&layer.value)?);
        let within = |at: usize| {
            let seen = batch[at].ids.len() - batch[at].hidden;
            let visible = |rows: &Tensor| by_head(&rows.narrow(0, 0, seen)?, self.heads);
            let (queries, keys) = (by_head(&queries[at], self.heads)?, visible(&keys[at])?);
            let (mut scores, mut terms) = (queries.matmul(&keys.t()?)?, 1);
            if let Some((positions, distances)) =
                layer.positions.as_ref().zip(distances[at].as_ref())
            {
                (scores, terms) = ((scores + positions.scores(&queries, &keys, distances)?)?, 3);
            }
            let scale = ((queries.dim(2)? * terms) as f64).sqrt().recip();
            attend(&scores.affine(scale, 0.0)?, &visible(&values[at])?)
        };
        Tensor::cat(&(0..batch.len()).map(within).collect::<Result<Vec<_>>>()?, 0)
    }
}

fn add_and_norm(linear: &Linear, rows: &Tensor, earlier: &Tensor, norm: &Norm) -> Result<Tensor> {
    linear.then(rows, |first, strip| norm.forward(&(beside(earlier, first, &strip)? + strip)?))
}
