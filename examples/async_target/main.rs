//! An async system under test: `cargo test --features tokio --example async_target`.
//!
//! In your own crate this file is `tests/evals.rs`, with `harness = false`.

use std::process::ExitCode;
use std::time::Duration;

fn main() -> ExitCode {
    evalgate::harness!()
        .suites("examples/async_target/capitals.yaml")
        .async_target("capital", |request| capital(request.text().to_owned()))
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
