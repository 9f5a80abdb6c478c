use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;

use crate::loading::{TYPOS, with_a_case};
use crate::support::Project;

const COMMITTED: &str = include_str!("../../docs/suite.schema.json");

/// Compiling it takes far longer than any validation.
static COMPILED: LazyLock<(boon::Schemas, boon::SchemaIndex)> = LazyLock::new(|| {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:suite", serde_json::from_str(COMMITTED).unwrap()).unwrap();
    let schema = compiler.compile("urn:suite", &mut schemas).unwrap();
    (schemas, schema)
});

fn validate(yaml: &str) -> Result<(), String> {
    let (schemas, schema) = &*COMPILED;
    let suite: Value = serde_yaml::from_str(yaml).unwrap();
    schemas.validate(&suite, *schema).map_err(|error| format!("{error:#}"))
}

#[test]
fn the_committed_schema_is_the_generated_one() {
    let ran = Project::new().evalgate(&["schema"]);
    let is_current = *ran.exits(0).json() == serde_json::from_str::<Value>(COMMITTED).unwrap();
    assert!(is_current, "run: cargo run -- schema > docs/suite.schema.json");
}

#[test]
fn a_validator_accepts_every_suite_of_the_repository() {
    let root = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let found =
        |folder| glob::glob(&format!("{root}/{folder}/**/*.yaml")).unwrap().map(Result::unwrap);
    let suites: Vec<_> = ["evals", "examples", "tests"].into_iter().flat_map(found).collect();
    assert!(suites.iter().any(|suite| suite.ends_with(Path::new("evals/handbook.yaml"))));
    for suite in suites {
        assert_eq!(validate(&std::fs::read_to_string(&suite).unwrap()), Ok(()), "{suite:?}");
    }
}

#[test]
fn a_validator_accepts_each_way_to_write_metrics() {
    let forms = [
        "token_f1",
        "{map: 0.5, map@10: {min: 0.5}, early: {use: map, stage: first}}",
        "[mrr, mrr@10, {token_f1: 0.7}]",
        "{pass^2: 0.5, all: {use: pass^3, of: contains}}",
        "{token_f1: , own: 0.5, wide@20: {use: recall@20, stage: first}}",
    ];
    for metrics in forms {
        assert_eq!(validate(&with_a_case(&format!("metrics: {metrics}"))), Ok(()));
    }
}

#[test]
fn a_validator_refuses_a_threshold_on_a_preference() {
    let with = |options| validate(&with_a_case(&format!("metrics: {{preference: {options}}}")));
    assert_eq!(with("{rubric: Shorter, min_agreement: 0.5}"), Ok(()));
    for options in ["0.5", "{rubric: Shorter, min: 0.5}", "{rubric: Shorter, max: 0.5}"] {
        assert!(with(options).is_err(), "{options}");
    }
}

#[test]
fn a_validator_knows_the_entries_of_a_matrix() {
    let with = |matrix: &str| validate(&format!("metrics: [token_f1]\nmatrix: {matrix}"));
    let sound = "{a: , b: x.jsonl, c: [sh, x], d: {model: m, system: }, e: {http: {url: u}, prices: {input_price: 1, output_price: 2}}}";
    assert_eq!(with(sound), Ok(()));
    for typo in ["{}", "[a]", "{a/b: }", "{a: {modle: m}}", "{a: {http: {}}}", "{a: {prices: 1}}"] {
        assert!(with(typo).is_err(), "{typo}");
    }
}

#[test]
fn a_validator_rejects_the_typos() {
    for (typo, _) in TYPOS {
        assert!(validate(&with_a_case(typo)).is_err(), "{typo}");
    }
    assert!(validate("metrics: [token_f1]\ncases: [{input: a, expectd: b}]").is_err());
}
