//! Models without layers, whose results follow from arithmetic.

use serde_json::{Value, json};

use crate::support::Project;

pub type Files = Vec<(&'static str, Vec<u8>)>;

/// Reads 16 tokens at a time. `tea`, `hot` and any other word are at right angles, `cold` is the
/// opposite of `hot`, and a text is the mean of its words.
pub fn encoder() -> Files {
    let words = [[1, 1, -1, -1], [1, -1, 0, 0], [0, 0, 1, -1], [0, 0, -1, 1]];
    let words = words.as_flattened().iter().map(|&number| number as f32).collect();
    let config = json!({"model_type": "bert", "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 16});
    files(
        &config,
        &[
            ("embeddings.word_embeddings.weight", &[4, 4], words),
            ("embeddings.position_embeddings.weight", &[16, 4], vec![0.0; 64]),
            ("embeddings.LayerNorm.weight", &[4], vec![1.0; 4]),
            ("embeddings.LayerNorm.bias", &[4], vec![0.0; 4]),
        ],
    )
}

/// Reads 16 tokens at a time. Wherever it stands, `tea` has a chance of 1/2, `hot` 1/4, and any
/// other word 1/8.
pub fn language_model() -> Files {
    let logits =
        [0.125_f32, 0.5, 0.25, 0.125].iter().flat_map(|chance| [chance.ln(), 0.0]).collect();
    let config = json!({"model_type": "llama", "num_hidden_layers": 0, "num_attention_heads": 1, "max_position_embeddings": 16, "bos_token_id": 0, "rms_norm_eps": 0});
    files(
        &config,
        &[
            ("model.embed_tokens.weight", &[4, 2], vec![1.0; 8]),
            ("model.layers.0.self_attn.q_proj.weight", &[2, 2], vec![0.0; 4]),
            ("model.norm.weight", &[2], vec![1.0; 2]),
            ("lm_head.weight", &[4, 2], logits),
        ],
    )
}

/// A project with `model` in the folder `evals/m`.
pub fn project(model: Files, suite: &str) -> Project {
    let project = Project::with_suite(suite);
    for (name, bytes) in model {
        project.write(&format!("evals/m/{name}"), bytes);
    }
    project
}

fn files(config: &Value, tensors: &[(&str, &[usize], Vec<f32>)]) -> Files {
    let (mut header, mut data) = (json!({}), Vec::new());
    for (name, shape, numbers) in tensors {
        let start = data.len();
        data.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        header[name] = json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
    }
    let header = header.to_string();
    let tokenizer = json!({
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "tea": 1, "hot": 2, "cold": 3}},
    });
    vec![
        ("config.json", config.to_string().into()),
        ("tokenizer.json", tokenizer.to_string().into()),
        (
            "model.safetensors",
            [&(header.len() as u64).to_le_bytes(), header.as_bytes(), &data].concat(),
        ),
    ]
}
