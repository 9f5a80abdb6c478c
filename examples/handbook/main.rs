//! Asks the handbook a question: `cargo run --example handbook -- "How do I take a backup?"`.
//!
//! This is the system under test. `evals/handbook.yaml` evaluates it, through `tests/evals.rs`.

mod pipeline;

use std::process::ExitCode;

use pipeline::Pipeline;

fn main() -> ExitCode {
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let question = words.join(" ");
    if question.trim().is_empty() {
        eprintln!("usage: cargo run --example handbook -- \"How do I take a backup?\"");
        return ExitCode::from(2);
    }

    let pipeline = Pipeline::from_env();
    let answer = pipeline.answer(&question);
    if answer.text.is_empty() {
        println!("I could not find that in the handbook.");
    } else {
        println!("{}", answer.text);
    }
    for (rank, passage) in (1..).zip(answer.passages) {
        println!("\n[{rank}] {} ({})", passage.title, passage.id);
        println!("    {}", passage.text);
    }
    ExitCode::SUCCESS
}
