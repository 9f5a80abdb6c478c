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
        ("refund", "It reaches your original payment method within 14 days."),
        ("delivery", "Delivery costs 5 euros."),
        ("open", "9 am"),
        ("closed", "Sunday"),
    ];
    let fact = facts.iter().find(|(word, _)| question.contains(word));
    fact.map_or("I can only help with the shop.", |(_, answer)| answer).to_string()
}
