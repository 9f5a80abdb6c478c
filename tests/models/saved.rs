//! The prompts and the similarity that sentence-transformers saves with a model.
//!
//! In the tiny encoder, `tea`, `hot` and any other word are at right angles and of one length, here 1.

use serde_json::{Value, json};

use crate::support::{Ran, assert_near};
use crate::tiny;

struct Model {
    saved: Value,
    include_prompt: bool,
    normalises: bool,
}

impl Model {
    fn with(saved: Value) -> Self {
        Self { saved, include_prompt: true, normalises: false }
    }

    fn run(&self, suite: &str, passages: &[&str]) -> Ran {
        let module = |path, kind| json!({"path": path, "type": format!("sentence_transformers.models.{kind}")});
        let mut modules = vec![module("", "Transformer"), module("1_Pooling", "Pooling")];
        modules.extend(self.normalises.then(|| module("2_Normalize", "Normalize")));
        let pooling =
            json!({"pooling_mode_mean_tokens": true, "include_prompt": self.include_prompt});
        tiny::project(tiny::encoder(), suite)
            .write("evals/m/modules.json", json!(modules).to_string())
            .write("evals/m/1_Pooling/config.json", pooling.to_string())
            .write("evals/m/config_sentence_transformers.json", self.saved.to_string())
            .write_rows(
                "evals/c.jsonl",
                passages.iter().map(|text| json!({"id": text, "text": text})),
            )
            .run_and_accept()
    }

    /// Whether the query `hot` finds the last of `passages` first.
    fn finds_the_last(&self, options: &str, passages: &[&str]) -> bool {
        let suite = format!(
            "target: {{dense: {{corpus: c.jsonl, model: ./m, {options}}}}}\nmetrics: [mrr]\n\
             cases: [{{input: hot, relevant: {}}}]",
            passages[passages.len() - 1]
        );
        self.run(&suite, passages).exits(0).value("mrr") == 1.0
    }
}

#[test]
fn saved_prompts_go_first_unless_the_suite_gives_its_own() {
    // With this prompt, `hot` becomes `tea`.
    let model =
        Model::with(json!({"prompts": {"query": "tea cold "}, "default_prompt_name": null}));
    assert!(model.finds_the_last("", &["hot", "tea"]));
    assert!(!model.finds_the_last("query_prefix: ''", &["hot", "tea"]));
    assert!(!Model { include_prompt: false, ..model }.finds_the_last("", &["hot", "tea"]));

    // The cosines are 0.71 and 0.6 without the prompt, and 0 and 0.45 with it.
    let passages = ["hot tea", "hot hot hot tea tea tea tea"];
    for name in ["document", "passage", "corpus"] {
        let model = Model::with(json!({"prompts": {"document": "", name: "cold "}}));
        assert!(model.finds_the_last("", &passages), "{name}");
        assert!(!model.finds_the_last("passage_prefix: ''", &passages), "{name}");
    }
}

#[test]
fn passages_are_ranked_by_the_saved_similarity() {
    // The first is a third of `hot`: cosine 1, product 1/3, distance 2/3. The second is 3/4 of `hot`
    // and 1/4 of `tea`: cosine 0.95, product 3/4, distance 0.35.
    let passages = ["hot hot cold", "hot hot hot tea"];
    for (name, prefers_the_second) in
        [("cosine", false), ("dot", true), ("euclidean", true), ("manhattan", true)]
    {
        let model = Model::with(json!({"similarity_fn_name": name}));
        assert_eq!(model.finds_the_last("", &passages), prefers_the_second, "{name}");
        assert!(!Model { normalises: true, ..model }.finds_the_last("", &passages), "{name}");
    }
}

#[test]
fn embedding_similarity_takes_the_default_prompt_and_stays_a_cosine() {
    let suite = "metrics: {embedding_similarity: {model: ./m}}\ncases: [{input: q, expected: hot, output: other}]";
    let saved = json!({"prompts": {"any": "tea "}, "default_prompt_name": "any", "similarity_fn_name": "dot"});
    assert_near(
        &Model::with(saved).run(suite, &[]).exits(0).metric("embedding_similarity")["value"],
        0.5,
        1e-5,
    );
}
