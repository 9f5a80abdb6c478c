//! A small service that calls a hosted model, as a harness and as a program. `tests/cassettes` starts it.
//!
//! It sends `evals/prompt.txt`, the page `evals/pages/<input>.txt` and the input. Words in `QUIRKS` change how.

use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use evalgate::{Error, Request};
use serde_json::{Value, json};

fn main() -> ExitCode {
    if env::args().nth(1).as_deref() == Some("program") {
        return program();
    }
    let harness = evalgate::harness!().target("answer", function).target("relay", relay);
    #[cfg(feature = "tokio")]
    let harness = harness.async_target("answer_async", async |request| {
        // As a real client does, it sends from another task and thread.
        tokio::task::spawn_blocking(move || function(&request).map_err(|it| format!("{it:?}")))
            .await?
            .map_err(Error::from)
    });
    harness.run()
}

fn function(request: &Request) -> Result<String, Error> {
    static FIRST_URL: OnceLock<String> = OnceLock::new();
    let openai = request.service("openai")?;
    let kept = has("keeps-client").then(|| FIRST_URL.get_or_init(|| openai.url().into()).as_str());
    let said: Vec<_> = request.messages().iter().map(|it| it.content().to_owned()).collect();
    answer(kept.unwrap_or(openai.url()), openai.key(), &said.join(" / "))
}

/// Like the vendors' SDKs, it reads its variables once.
fn program() -> ExitCode {
    env::set_current_dir("..").unwrap();
    let [url, key] = ["OPENAI_BASE_URL", "OPENAI_API_KEY"].map(|name| env::var(name).unwrap());
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        match answer(&url, &key, request["input"].as_str().unwrap()) {
            Ok(output) => println!("{}", json!({"output": output})),
            Err(error) => println!("{}", json!({"error": format!("{error:?}")})),
        }
    }
    ExitCode::SUCCESS
}

fn has(quirk: &str) -> bool {
    env::var("QUIRKS").is_ok_and(|all| all.split(' ').any(|it| it == quirk))
}

fn log(file: &str, line: &str) {
    let mut file = fs::File::options().create(true).append(true).open(file).unwrap();
    file.write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn answer(url: &str, key: &str, question: &str) -> Result<String, Error> {
    log("given", &format!("{url} {key}"));
    let own_key = fs::read_to_string("key.txt");
    let key = own_key.as_deref().unwrap_or(key);
    if has("sends-nothing") {
        return Ok(question.into());
    }
    if has("needs-the-key") && key.contains("placeholder") {
        return Err("a second client was refused".into());
    }
    let read = |file: &str| fs::read_to_string(file).unwrap_or_default();
    let mut system = read("evals/prompt.txt");
    if has("clock") {
        system += &format!(
            "\nNow: {}\nBe brief.",
            SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos()
        );
    }
    let page = read(&format!("evals/pages/{question}.txt"));
    let messages = [("system", system), ("user", page), ("user", question.into())];
    let messages = messages.map(|(role, content)| json!({"role": role, "content": content}));
    let mut body = json!({"model": "m", "messages": messages});
    if has("key-everywhere") || has("key-in-body") {
        body["api_key"] = key.into();
    }
    let query = if has("key-everywhere") { format!("?key={key}") } else { String::new() };
    let ask = || -> Result<String, Error> {
        let response = post(&format!("{url}/chat/completions{query}"), key, &body)?;
        let output = response["choices"][0]["message"]["content"].as_str().ok_or("no content")?;
        log("received", output);
        Ok(output.into())
    };
    if has("embeds") {
        post(&format!("{url}/embeddings"), key, &json!({"input": "the handbook"}))?;
    }
    match ask() {
        Err(_) if has("swallows") => Ok(question.into()),
        Err(_) if has("retries") => ask(),
        Ok(text) if has("drops-a-word") => Ok(text.split_once(' ').unwrap_or_default().1.into()),
        Ok(first) if has("asks-twice") => Ok(format!("{first} {}", ask()?)),
        answer => answer,
    }
}

fn agent() -> &'static ureq::Agent {
    static AGENT: OnceLock<ureq::Agent> = OnceLock::new();
    let config = || ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build();
    AGENT.get_or_init(|| config().into())
}

fn post(url: &str, key: &str, body: &Value) -> Result<Value, Error> {
    let mut request = agent().post(url).header("authorization", format!("Bearer {key}"));
    if has("key-everywhere") {
        request = request.header("cookie", "theme=dark; session=planted-cookie-0123456789");
    }
    if has("websocket") {
        request = request.header("upgrade", "websocket");
    }
    if has("impatient") {
        request = request.config().timeout_global(Some(Duration::from_secs(2))).build();
    }
    // Go's encoder writes this escape.
    let body = body.to_string().replace('&', "\\u0026");
    let mut response = match has("chunks") {
        true => (request.header("expect", "100-continue"))
            .send(ureq::SendBody::from_reader(&mut body.as_bytes()))?,
        false => request.send(&body)?,
    };
    let text = response.body_mut().read_to_string()?;
    match response.status().is_success() {
        true if text.starts_with("data: ") => {
            let events = text.lines().filter_map(|line| line.strip_prefix("data: "));
            let events = Vec::from_iter(events.flat_map(serde_json::from_str::<Value>));
            let pieces =
                events.iter().filter_map(|it| it["choices"][0]["delta"]["content"].as_str());
            Ok(json!({"choices": [{"message": {"content": pieces.collect::<String>()}}]}))
        }
        true => Ok(serde_json::from_str(&text)?),
        false => Err(format!("{}: {text}", response.status()).into()),
    }
}

/// Sends each request of the file that the input names, and logs what comes back.
fn relay(request: &Request) -> Result<String, Error> {
    let service = request.service("provider")?;
    for line in fs::read_to_string(request.text())?.lines() {
        let sent: Value = serde_json::from_str(line)?;
        let text = |name: &str| sent[name].as_str().unwrap_or_default();
        let url = format!("{}{}", service.url(), text("target"));
        let mut response = agent().post(url).header("x-name", text("name")).send(text("body"))?;
        let kind = response.headers()["content-type"].to_str()?.to_owned();
        let body = response.body_mut().read_to_string()?;
        log("received", &json!([text("name"), response.status().as_u16(), kind, body]).to_string());
    }
    Ok("done".into())
}
