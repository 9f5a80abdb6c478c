#[derive(serde::Serialize)]
struct Sum {
    id: String,
    number: usize,
    expected: usize,
    metadata: std::collections::HashMap<&'static str, usize>,
}

/// As many as `SUMS` says, of which the first `BENT` expect something else.
fn sums() -> impl Iterator<Item = Sum> {
    let count = |name| std::env::var(name).map_or(0, |count| count.parse().unwrap());
    (0..count("SUMS")).map(move |number| Sum {
        id: format!("c{number}"),
        number,
        expected: 2 * number + usize::from(number < count("BENT")),
        metadata: [("digits", 1)].into(),
    })
}

fn main() -> std::process::ExitCode {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let harness = evalgate::harness!()
        .target("answer", |request| my_app::answer(request.text()))
        .target("echo", |request| {
            request.field("say").map(evalgate::Reply::new).ok_or("nothing to say")
        })
        .target("scale", |request| {
            let factor: usize = request.param("factor").ok_or("no factor")?.parse()?;
            evalgate::Reply::json(&(factor * request.parse::<usize>()?))
        })
        .target("agent", |request| {
            let calls = request.text().split("; ").filter_map(|call| call.split_once(' '));
            let results = calls.map(|(name, arguments)| {
                request.clone().call_tool(name, arguments).unwrap_or_else(|error| error.message().into())
            });
            results.collect::<Vec<_>>().join("; ")
        })
        .cases("sums", sums)
        .cases("wrapped", || Some(sums().collect::<Vec<_>>()))
        .cases("panics", || -> Vec<Sum> { panic!("no fixtures") })
        .metric("short", 1, |sample| {
            let most: usize = sample.metadata("digits").ok_or("no digits")?.parse()?;
            let digits = sample.parse_output::<u32>()?.to_string().len();
            let score = evalgate::Score::new(digits <= most || sample.tags().iter().any(|tag| tag == "long"));
            Ok::<_, evalgate::Error>(score.because(format!("it has\n{digits} digits")))
        })
        .metric("as_number", variable("VERSION"), |sample| match sample.output() {
            "panic" => panic!("no such score"),
            output => output.parse::<f64>(),
        })
        .metric("same_start", 1, |sample| {
            sample.expected().iter().any(|answer| answer.get(..1) == sample.output().get(..1))
        });
    let harness = variable("GLOBS").split_whitespace().fold(harness, |harness, glob| harness.suites(glob));
    if variable("CHECK").is_empty() {
        return harness.run();
    }
    harness.check();
    std::process::ExitCode::SUCCESS
}
