//! Runs the suite in `evals/` on the real service. Only the model's responses come from the cassette.

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use evalgate::Reply;

fn main() -> std::process::ExitCode {
    evalgate::harness!()
        .async_target("answer", async |request| {
            let openai = request.service("openai")?;
            let config = OpenAIConfig::new().with_api_base(openai.url()).with_api_key(openai.key());
            let answer = help_desk::answer(&Client::with_config(config), request.text()).await?;
            Ok::<_, evalgate::Error>(Reply::new(answer.text).with_contexts(answer.page))
        })
        .run()
}
