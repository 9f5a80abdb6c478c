//! A user's library, which gates a private async function from its unit tests.
#![cfg(test)]

#[derive(serde::Deserialize)]
struct Order {
    id: String,
    cents: u32,
}

#[derive(serde::Serialize)]
struct Refund {
    order: String,
    cents: u32,
}

async fn refund(order: Order, policy: Option<&str>) -> Result<Refund, Box<dyn std::error::Error>> {
    // This is not `Send`.
    let fee = std::rc::Rc::new(if std::env::var_os("BROKEN").is_some() { 50 } else { 0 });
    tokio::spawn(tokio::time::sleep(std::time::Duration::from_millis(1))).await?;
    let cents = if policy == Some("half") { order.cents / 2 } else { order.cents };
    Ok(Refund { order: order.id, cents: cents - *fee })
}

fn harness(suites: &str) -> evalgate::Harness {
    evalgate::harness!().suites(suites).async_target("refund", |request| async move {
        let order: Order = request.parse()?;
        evalgate::Reply::json(&refund(order, request.param("policy")).await?)
    })
}

#[test]
fn refunds() {
    harness("evals/s.yaml").check();
}

#[test]
fn refunds_inside_a_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(async { harness("evals/plain.yaml").check() });
}

#[test]
#[ignore]
fn paid() {
    harness("evals/live.yaml").check();
}

#[test]
fn forgotten() {
    harness("evals/live.yaml").check();
}
