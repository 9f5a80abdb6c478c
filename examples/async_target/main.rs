//! An async system under test, on tokio: `cargo test --example async_target`.
//!
//! In your own crate this file is `tests/evals.rs`, with `harness = false`.

use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::runtime::Runtime;

/// One runtime for all calls, so that they share its connections and tasks. It starts with the
/// first call, and listing the tests costs nothing.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().expect("the runtime starts"));

fn main() -> ExitCode {
    evalgate::harness!()
        .suites("examples/async_target/capitals.yaml")
        // evalgate calls this on its own threads, never on one of tokio's, so it may block.
        .target("capital", |request| RUNTIME.block_on(capital(request.text().to_owned())))
        .run()
}

/// Stands for your application: it spawns a task and waits on a timer, as a real client would.
async fn capital(country: String) -> Result<&'static str, Box<dyn std::error::Error>> {
    let lookup = tokio::spawn(async move {
        tokio::time::sleep(Duration::from_millis(20)).await;
        match country.as_str() {
            "Kenya" => Ok("Nairobi"),
            "Norway" => Ok("Oslo"),
            "Peru" => Ok("Lima"),
            _ => Err(format!("no capital is known for {country}")),
        }
    });
    Ok(lookup.await??)
}
