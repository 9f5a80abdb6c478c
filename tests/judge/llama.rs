//! A real server. Its model is too small to judge well, so this shows the protocol alone.

use crate::mock::files;
use crate::support::Project;

#[test]
#[ignore = "needs the server that .ci/llama-server starts, at EVALGATE_LLAMA_URL"]
fn a_real_llama_server_gives_verdicts_in_the_form_that_is_asked_for() {
    let url = std::env::var("EVALGATE_LLAMA_URL").expect("EVALGATE_LLAMA_URL is set");
    let project = Project::with_suite(
        r#"
judge: {base_url: URL, model: smollm2, params: {temperature: 0, max_tokens: 200, repeat_penalty: 1.3}}
run: {retries: 10, timeout: 600}
regression: off
metrics: [judge: {rubric: The output is the expected answer.}, faithfulness, nugget_recall]
cases:
  - id: fr
    input: What is the capital of France?
    expected: Paris
    output: The capital is Paris.
    contexts: [Paris is the capital of France.]
"#,
    );
    project.edit_suite("URL", &url);
    let ran = project.run();
    let notes = &ran.exits(0).case("fr")["notes"];
    println!("{notes}");
    for (metric, words) in [("judge", " of 5"), ("nugget_recall", " of 1 covered")] {
        assert!(notes[metric].as_str().unwrap().contains(words), "{notes}");
    }
    assert!(files(&project, ".cache/cache/judge/**/*").len() >= 3);

    project.edit_suite("max_tokens: 200", "max_tokens: 2");
    project.run().exits(1).says("token limit");
}
