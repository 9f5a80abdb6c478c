//! What the binary does not show: the rerankers' scores, and the last bit of any result.

use std::path::Path;

use super::{Colbert, Entailer, Reranker};
use crate::error::Place;
use crate::metric::testing::node;
use crate::models::{Model, ModelKeys, Pinned, Task, defaults};
use crate::setting::Setting;

/// Runs `work` on a model whose cache is empty.
fn with<T: Task<Settings = ()>, R>(default: Pinned, keys: &str, work: impl FnOnce(&T) -> R) -> R {
    let (keys, scratch) = (ModelKeys::read(&node(keys)).unwrap(), tempfile::tempdir().unwrap());
    let model = Model::declare(keys, default, (), &Place::file("s"), Path::new(".")).unwrap();
    model.load(scratch.path()).unwrap();
    work(model.get().unwrap())
}

#[test]
#[ignore = "downloads a model and reads reference data"]
fn the_cross_encoder_gives_pytorchs_logits() {
    let folder = std::env::var("EVALGATE_REFERENCE_DIR").unwrap();
    let rows = std::fs::read_to_string(Path::new(&folder).join("models/expected.jsonl")).unwrap();
    with(defaults::CROSS_ENCODER, "", |model: &Reranker| {
        for row in rows.lines().map(|line| line.parse::<serde_json::Value>().unwrap()) {
            let (text, sides) = (|key: &str| row[key].as_str().unwrap(), ["paraphrase", "flipped"]);
            let logits = model.scores(text("reference"), &sides.map(text)).unwrap();
            for (side, logit) in sides.into_iter().zip(logits) {
                let expected = row["rerank_logit"][side].as_f64().unwrap();
                assert!((f64::from(logit) - expected).abs() < 1e-3, "{logit}, not {expected}");
            }
        }
    });
}

/// The values are from `tests/models/with_pytorch.py`.
#[test]
#[ignore = "downloads a model"]
fn late_interaction_gives_pytorchs_scores() {
    let scores = with(defaults::LATE_INTERACTION, "", |model: &Colbert| {
        let passages = ["It listens on port 8080, by default.", "Tea is hot."];
        model.scores("Which port does it use?", &passages).unwrap()
    });
    for (score, expected) in scores.into_iter().zip([19.901163, 3.991766]) {
        assert!((score - expected).abs() < 1e-3, "{score}, not {expected}");
    }
}

#[test]
#[ignore = "downloads a model"]
fn a_result_is_the_same_to_the_last_bit_alone_and_in_a_batch() {
    let texts: Vec<String> =
        (0..24).map(|words| "tea is hot ".repeat(words * 7 % 24) + "a").collect();
    let pairs: Vec<_> = texts.iter().map(|text| (text.as_str(), "b")).collect();
    let in_batches_of = |size| {
        with(defaults::NLI, "model: cross-encoder/nli-deberta-v3-xsmall", |model: &Entailer| {
            Vec::from_iter(pairs.chunks(size).flat_map(|batch| model.probabilities(batch).unwrap()))
        })
    };
    assert_eq!(in_batches_of(1), in_batches_of(24));
}
