//! A model's `config.json`, and whether it can be run.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Problem, listed};
use crate::models::engine::{CONFIG, Files, files::damaged};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Family {
    #[default]
    Bert,
    DistilBert,
    Roberta,
    XlmRoberta,
    Deberta,
    Llama,
}

const ENCODERS: &[(&str, Family)] = &[
    ("bert", Family::Bert),
    ("distilbert", Family::DistilBert),
    ("roberta", Family::Roberta),
    ("xlm-roberta", Family::XlmRoberta),
    ("deberta-v2", Family::Deberta),
];
const DECODERS: &[(&str, Family)] = &[("llama", Family::Llama)];

/// The keys are those of the transformers library.
#[derive(Deserialize)]
pub(crate) struct Config {
    #[serde(skip)]
    pub family: Family,
    #[serde(alias = "n_layers")]
    pub num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    pub num_attention_heads: usize,
    pub num_key_value_heads: Option<usize>,
    pub max_position_embeddings: usize,
    #[serde(alias = "rms_norm_eps")]
    pub layer_norm_eps: Option<f32>,
    pub pad_token_id: Option<u32>,
    pub bos_token_id: Option<u32>,
    #[serde(default)]
    pub id2label: BTreeMap<usize, String>,
    #[serde(default)]
    pub tie_word_embeddings: bool,
    pub position_buckets: Option<i64>,
    pub max_relative_positions: Option<i64>,
    rope_theta: Option<f32>,
    rope_parameters: Option<Rope>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: Option<f32>,
}

impl Config {
    pub fn of_encoder(files: &Files) -> Result<Self, Problem> {
        Self::read(files, ENCODERS)
    }

    pub fn of_decoder(files: &Files) -> Result<Self, Problem> {
        Self::read(files, DECODERS)
    }

    fn read(files: &Files, supported: &[(&str, Family)]) -> Result<Self, Problem> {
        let keys: Value = files.json(CONFIG)?;
        let kind = keys["model_type"].as_str().unwrap_or("unnamed");
        let Some(&(_, family)) = supported.iter().find(|(name, _)| *name == kind) else {
            let names = listed(supported.iter().map(|(name, _)| name));
            return Err(Problem::new(format!("its architecture, `{kind}`, is not supported here"))
                .help(format!("choose a model whose `model_type` is one of {names}")));
        };
        if let Some(key) = unsupported_key(family, &keys) {
            let value = keys.pointer(key).unwrap_or(&Value::Null);
            let message = format!("`{kind}` with `{}: {value}` is not supported", &key[1..]);
            return Err(Problem::new(message).help("choose another model"));
        }
        let config = Self::deserialize(&keys).map_err(|error| damaged(CONFIG, &error))?;
        if config.num_attention_heads == 0 || config.num_key_value_heads == Some(0) {
            return Err(damaged(CONFIG, &"it has no attention heads"));
        }
        Ok(Self { family, ..config })
    }

    /// RoBERTa counts positions from after its padding token.
    pub fn first_position(&self) -> u32 {
        match self.family {
            Family::Roberta | Family::XlmRoberta => {
                self.pad_token_id.unwrap_or(1).saturating_add(1)
            }
            _ => 0,
        }
    }

    /// The most tokens in a sequence.
    pub fn limit(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position() as usize)
    }

    pub fn rope_theta(&self) -> f32 {
        self.rope_theta.or_else(|| self.rope_parameters.as_ref()?.rope_theta).unwrap_or(10_000.0)
    }
}

/// Finds a setting with which the model would load, but give wrong numbers.
fn unsupported_key(family: Family, keys: &Value) -> Option<&'static str> {
    use serde_json::json;
    // Each key with the values that are supported; null stands for leaving it out.
    let gelu = || json!([null, "gelu"]);
    let rules = match family {
        Family::Llama => vec![
            ("/hidden_act", json!([null, "silu"])),
            ("/rope_scaling", json!([null])),
            ("/rope_parameters/rope_type", json!([null, "default"])),
            ("/quantization_config", json!([null])),
        ],
        Family::Deberta => vec![
            ("/hidden_act", gelu()),
            ("/pooler_hidden_act", gelu()),
            ("/relative_attention", json!([true])),
            ("/share_att_key", json!([true])),
            ("/position_biased_input", json!([false])),
            ("/norm_rel_ebd", json!(["layer_norm"])),
            ("/conv_kernel_size", json!([null, 0])),
            ("/pos_att_type", json!([["p2c", "c2p"], ["c2p", "p2c"], "p2c|c2p", "c2p|p2c"])),
        ],
        _ => vec![
            ("/hidden_act", gelu()),
            ("/activation", gelu()),
            ("/position_embedding_type", json!([null, "absolute"])),
            ("/is_decoder", json!([null, false])),
        ],
    };
    let is_broken = |(key, allowed): &(&str, Value)| {
        let value = keys.pointer(key).unwrap_or(&Value::Null);
        !allowed.as_array().is_some_and(|allowed| allowed.contains(value))
    };
    rules.into_iter().find(is_broken).map(|(key, _)| key)
}
