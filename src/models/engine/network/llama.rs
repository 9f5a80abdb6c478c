//! Llama, and the models that share its layout, such as SmolLM2.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::ops::rms_norm;

use super::layers::{Linear, attend, beside, by_head, look_up, split};
use super::{Config, Sequence, Weights};

pub(super) struct Llama {
    words: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    epsilon: f32,
    heads: usize,
    key_heads: usize,
    /// The cosines and sines of the rotary position embedding (RoPE), by position.
    cosines: Tensor,
    sines: Tensor,
    /// Added to the scores, so that no token sees a later one.
    mask: Tensor,
}

struct Layer {
    attention_norm: Tensor,
    query: Linear,
    key: Linear,
    value: Linear,
    mix: Linear,
    output_norm: Tensor,
    gate: Linear,
    widen: Linear,
    narrow: Linear,
}

impl Llama {
    pub fn load(config: &Config, weights: &Weights, limit: usize) -> Result<Self> {
        let layer = |number: usize| {
            let linear = |part: &str| weights.linear(&format!("layers.{number}.{part}"));
            let norm = |part: &str| weights.get(&format!("layers.{number}.{part}.weight"));
            Ok(Layer {
                attention_norm: norm("input_layernorm")?,
                query: linear("self_attn.q_proj")?,
                key: linear("self_attn.k_proj")?,
                value: linear("self_attn.v_proj")?,
                mix: linear("self_attn.o_proj")?,
                output_norm: norm("post_attention_layernorm")?,
                gate: linear("mlp.gate_proj")?,
                widen: linear("mlp.up_proj")?,
                narrow: linear("mlp.down_proj")?,
            })
        };
        let heads = config.num_attention_heads;
        let pairs = weights.linear("layers.0.self_attn.q_proj")?.outputs()? / heads / 2;
        let speed = |pair: usize| config.rope_theta().powf(pair as f32 / pairs as f32).recip();
        let speeds = Tensor::from_iter((0..pairs).map(speed), &Device::Cpu)?;
        let positions = Tensor::arange(0, limit as u32, &Device::Cpu)?.to_dtype(DType::F32)?;
        let angles = positions.unsqueeze(1)?.broadcast_mul(&speeds)?;
        let ahead = positions.broadcast_sub(&positions.unsqueeze(1)?)?.relu()?;
        Ok(Self {
            words: weights.get("embed_tokens.weight")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            norm: weights.get("norm.weight")?,
            epsilon: config.layer_norm_eps.unwrap_or(1e-6),
            heads,
            key_heads: config.num_key_value_heads.unwrap_or(heads),
            cosines: angles.cos()?,
            sines: angles.sin()?,
            mask: ahead.affine(-1e30, 0.0)?,
        })
    }

    pub fn forward(&self, batch: &[&Sequence]) -> Result<Tensor> {
        let mut states = look_up(&self.words, batch, |sequence| sequence.ids.clone())?;
        for layer in &self.layers {
            let normed = rms_norm(&states, &layer.attention_norm, self.epsilon)?;
            states = add(&layer.mix, &self.attention(layer, &normed, batch)?, &states)?;
            let normed = rms_norm(&states, &layer.output_norm, self.epsilon)?;
            let wide = layer.widen.forward(&normed)?;
            let gated = |first, gate: Tensor| gate.silu()? * beside(&wide, first, &gate)?;
            states = add(&layer.narrow, &layer.gate.then(&normed, gated)?, &states)?;
        }
        rms_norm(&states, &self.norm, self.epsilon)
    }

    fn attention(&self, layer: &Layer, states: &Tensor, batch: &[&Sequence]) -> Result<Tensor> {
        let project = |linear: &Linear| split(&linear.forward(states)?, batch);
        let (queries, keys, values) =
            (project(&layer.query)?, project(&layer.key)?, project(&layer.value)?);
        let turn = |heads: Tensor| {
            candle_nn::rotary_emb::rope(&heads.unsqueeze(0)?, &self.cosines, &self.sines)?
                .squeeze(0)
        };
        // Several heads of queries share one of keys and values.
        let owners = (0..self.heads).map(|head| (head * self.key_heads / self.heads) as u32);
        let owners = Tensor::from_iter(owners, &Device::Cpu)?;
        let within = |at: usize| {
            let tokens = batch[at].ids.len();
            let queries = turn(by_head(&queries[at], self.heads)?)?;
            let keys = turn(by_head(&keys[at], self.key_heads)?)?.index_select(&owners, 0)?;
            let values = by_head(&values[at], self.key_heads)?.index_select(&owners, 0)?;
            let scale = (queries.dim(2)? as f64).sqrt().recip();
            let scores = queries.affine(scale, 0.0)?.matmul(&keys.t()?)?;
            let mask = self.mask.narrow(0, 0, tokens)?.narrow(1, 0, tokens)?;
            attend(&scores.broadcast_add(&mask)?, &values)
        };
        Tensor::cat(&(0..batch.len()).map(within).collect::<Result<Vec<_>>>()?, 0)
    }
}

fn add(linear: &Linear, rows: &Tensor, earlier: &Tensor) -> Result<Tensor> {
    linear.then(rows, |first, strip| beside(earlier, first, &strip)? + strip)
}
