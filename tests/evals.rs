//! The example's gate: `cargo test --test evals` runs the suites in `evals/` on the handbook pipeline.

#[path = "../examples/handbook/pipeline/mod.rs"]
mod pipeline;

use std::process::ExitCode;
use std::sync::LazyLock;

use evalgate::{Context, Reply};
use pipeline::{Passage, Pipeline};

// Built on first use, so that listing the tests costs nothing.
static PIPELINE: LazyLock<Pipeline> = LazyLock::new(Pipeline::from_env);

fn main() -> ExitCode {
    evalgate::harness!()
        .target("answer", |request| {
            let answer = PIPELINE.answer(request.text());
            Reply::new(answer.text).with_contexts(answer.passages.into_iter().map(context))
        })
        .target("retrieve", |request| {
            Reply::default()
                .with_contexts(PIPELINE.retrieve(request.text(), 10).into_iter().map(context))
        })
        .run()
}

fn context(passage: &Passage) -> Context {
    Context::new(&passage.id, &passage.text)
}
