//! Runs the suites in `evals/` as tests.

fn main() -> std::process::ExitCode {
    evalgate::harness!()
        .target("answer", |request| answer(request.text()))
        .run()
}

/// A stand-in: call your own code above instead. It may also return a `Result`, or an
/// `evalgate::Reply` with the passages that it retrieved.
fn answer(question: &str) -> String {
    let facts = [
        ("open", "9 am"),
        ("closed", "Sunday"),
        ("cost", "5 euros"),
        ("delivery", "3 days"),
        ("return", "30 days"),
    ];
    let fact = facts.iter().find(|(word, _)| question.contains(word));
    fact.map_or("", |(_, answer)| answer).to_string()
}
