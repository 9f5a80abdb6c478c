fn main() -> std::process::ExitCode {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let harness = evalgate::harness!()
        .target("answer", |request| my_app::answer(request.text()))
        .target("echo", |request| {
            request.field("say").map(evalgate::Reply::new).ok_or("nothing to say")
        })
        .metric("as_number", variable("VERSION"), |sample| match sample.output() {
            "panic" => panic!("no such score"),
            output => output.parse::<f64>(),
        })
        .metric("same_start", 1, |sample| {
            sample.expected().iter().any(|answer| answer.get(..1) == sample.output().get(..1))
        });
    variable("GLOBS").split_whitespace().fold(harness, |harness, glob| harness.suites(glob)).run()
}
