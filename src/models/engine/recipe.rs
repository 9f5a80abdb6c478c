//! What sentence-transformers' files say about turning a text into a vector.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Files;
use super::files::inside;
use crate::error::Problem;

/// The default is for a plain encoder, which has no such files.
#[derive(Default)]
pub(super) struct Recipe {
    pub pooling: Pooling,
    /// A prompt is read, but its tokens are left out of the mean.
    pub skips_prompt: bool,
    pub normalises: bool,
    /// The longest sequence that it was trained on.
    pub length: Option<usize>,
    saved: Saved,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Pooling {
    #[default]
    Mean,
    FirstToken,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Similarity {
    Cosine,
    #[serde(alias = "dot_product")]
    Dot,
    Euclidean,
    Manhattan,
}

#[derive(Default, Deserialize)]
struct Saved {
    prompts: Option<BTreeMap<String, Option<String>>>,
    default_prompt_name: Option<String>,
    similarity_fn_name: Option<Similarity>,
}

impl Recipe {
    pub fn similarity(&self) -> Similarity {
        self.saved.similarity_fn_name.unwrap_or(Similarity::Cosine)
    }

    /// The saved prompt with one of `names`, or else the default one. It may be empty.
    pub fn prompt(&self, names: &[&str]) -> &str {
        let saved = |name: &str| self.saved.prompts.as_ref()?.get(name)?.as_deref();
        // Recent versions save an empty `document` prompt beside a model's own `passage`.
        let named = names.iter().filter_map(|name| saved(name)).min_by_key(|it| it.is_empty());
        named.or_else(|| saved(self.saved.default_prompt_name.as_deref()?)).unwrap_or_default()
    }

    pub fn read(files: &Files) -> Result<Self, Problem> {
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
            return Ok(Self::default());
        };
        let saved = files.optional_json("config_sentence_transformers.json")?.unwrap_or_default();
        let mut recipe = Self { saved, ..Self::default() };
        for Module { path, r#type } in modules {
            match r#type.rsplit('.').next() {
                Some("Transformer") => {}
                Some("Normalize") => recipe.normalises = true,
                Some("Pooling") => {
                    let settings: BTreeMap<String, serde_json::Value> =
                        files.json(&format!("{}/config.json", inside(&path)?))?;
                    // Older versions write a switch for each mode, and newer ones its name.
                    let modes = settings.iter().filter_map(|(key, value)| match &**key {
                        "pooling_mode" => value.as_str(),
                        _ => key.strip_prefix("pooling_mode_").filter(|_| value == true),
                    });
                    recipe.skips_prompt =
                        settings.get("include_prompt").is_some_and(|it| it == false);
                    recipe.pooling = match modes.collect::<Vec<_>>()[..] {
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
                return Ok(Self { length: Some(length as usize), ..recipe });
            }
        }
        Ok(recipe)
    }
}
