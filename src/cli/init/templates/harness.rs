//! Runs the suites in `evals/` as tests.

fn main() -> std::process::ExitCode {
    evalgate::harness!().run()
}
