//! BERT and its relatives, which differ in little but the names of their weights.

use candle_core::{Result, Tensor, bail};

use super::layers::{Linear, Norm, attend, beside, by_head, gelu};
use super::relative::{Distances, Positions, Relative};
use super::{Config, Family, Sequence, Weights, look_up, split};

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

/// Where the layers are, then a layer's parts in the order of [`Layer`].
fn names(family: Family) -> (&'static str, [&'static str; 8]) {
    let bert = |[query, key, value]: [&'static str; 3]| {
        let (mix, norm) = ("attention.output.dense", "attention.output.LayerNorm");
        let (widen, narrow) = ("intermediate.dense", "output.dense");
        ("encoder.layer", [query, key, value, mix, norm, widen, narrow, "output.LayerNorm"])
    };
    match family {
        Family::DistilBert => (
            "transformer.layer",
            [
                "attention.q_lin",
                "attention.k_lin",
                "attention.v_lin",
                "attention.out_lin",
                "sa_layer_norm",
                "ffn.lin1",
                "ffn.lin2",
                "output_layer_norm",
            ],
        ),
        Family::Deberta => bert([
            "attention.self.query_proj",
            "attention.self.key_proj",
            "attention.self.value_proj",
        ]),
        _ => bert(["attention.self.query", "attention.self.key", "attention.self.value"]),
    }
}

impl Encoder {
    pub fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let (heads, epsilon) = (config.num_attention_heads, config.layer_norm_eps.unwrap_or(1e-12));
        let (positions, relative) = match config.family {
            Family::Deberta => (None, Some(Relative::load(config, weights, epsilon)?)),
            _ => (Some(weights.get("embeddings.position_embeddings.weight")?), None),
        };
        let (stack, parts) = names(config.family);
        let layer = |number: usize| {
            let name = |part: usize| format!("{stack}.{number}.{}", parts[part]);
            let linear = |part| weights.linear(&name(part));
            let (query, key) = (linear(0)?, linear(1)?);
            let positions = relative.as_ref().map(|table| table.project(&query, &key, heads));
            Ok(Layer {
                positions: positions.transpose()?,
                query,
                key,
                value: linear(2)?,
                mix: linear(3)?,
                attention_norm: weights.norm(&name(4), epsilon)?,
                widen: linear(5)?,
                narrow: linear(6)?,
                output_norm: weights.norm(&name(7), epsilon)?,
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

/// From a sequence's first token to a logit for each label.
pub(crate) struct Head {
    dense: Linear,
    activation: fn(&Tensor) -> Result<Tensor>,
    labels: Linear,
}

impl Head {
    pub fn load(config: &Config, weights: &Weights) -> Result<Self> {
        let head = |dense, activation, labels| -> Result<Self> {
            Ok(Self { dense: weights.linear(dense)?, activation, labels: weights.linear(labels)? })
        };
        let head = match config.family {
            Family::Roberta | Family::XlmRoberta => {
                head("classifier.dense", Tensor::tanh, "classifier.out_proj")
            }
            Family::DistilBert => head("pre_classifier", Tensor::relu, "classifier"),
            Family::Deberta => head("pooler.dense", gelu, "classifier"),
            _ => head("pooler.dense", Tensor::tanh, "classifier"),
        }?;
        if head.labels.outputs()? != config.id2label.len() {
            bail!("its weights and its `config.json` differ in the number of labels");
        }
        Ok(head)
    }

    pub fn logits(&self, states: &Tensor) -> Result<Vec<f32>> {
        let pooled = (self.activation)(&self.dense.forward(&states.narrow(0, 0, 1)?)?)?;
        self.labels.forward(&pooled)?.flatten_all()?.to_vec1()
    }
}
