//! A hosted model, through its vendor's OpenAI-compatible endpoint.

use super::config::Config;
use super::omissions::{Omissions, Why};
use super::provider::Provider;
use super::secrets::{variable_for, variable_in};
use super::service;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::{Entry, Node};

/// promptfoo's prefix, the base URL, and the variable that promptfoo reads the key from.
const VENDORS: [(&str, &str, Option<&str>); 17] = [
    ("openai", OPENAI, Some("OPENAI_API_KEY")),
    ("anthropic", "https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY")),
    ("azure", "", Some("AZURE_API_KEY")),
    ("azureopenai", "", Some("AZURE_API_KEY")),
    ("cerebras", "https://api.cerebras.ai/v1", Some("CEREBRAS_API_KEY")),
    ("deepseek", "https://api.deepseek.com/v1", Some("DEEPSEEK_API_KEY")),
    ("fireworks", "https://api.fireworks.ai/inference/v1", Some("FIREWORKS_API_KEY")),
    ("github", "https://models.github.ai/inference", Some("GITHUB_TOKEN")),
    ("google", "https://generativelanguage.googleapis.com/v1beta/openai", Some("GEMINI_API_KEY")),
    ("groq", "https://api.groq.com/openai/v1", Some("GROQ_API_KEY")),
    ("huggingface", "https://router.huggingface.co/v1", Some("HF_TOKEN")),
    ("mistral", "https://api.mistral.ai/v1", Some("MISTRAL_API_KEY")),
    ("ollama", "http://localhost:11434/v1", None),
    ("openrouter", "https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY")),
    ("perplexity", "https://api.perplexity.ai", Some("PERPLEXITY_API_KEY")),
    ("togetherai", "https://api.together.xyz/v1", Some("TOGETHER_API_KEY")),
    ("xai", "https://api.x.ai/v1", Some("XAI_API_KEY")),
];
const OPENAI: &str = "https://api.openai.com/v1";
/// Words between the vendor and the model.
const CHAT_MODES: [&str; 4] = ["chat", "messages", "responses", "completion"];
const OTHER_MODES: &str = "agents assistant chatkit claude-agent-sdk codex codex-sdk embedding \
    embeddings feature-extraction image live moderation realtime sentence-similarity \
    text-classification text-generation token-classification transcription video";
/// Settings that say where the model is.
const ADDRESS: &str =
    "apiBaseUrl apiHost apiKey apiKeyEnvar apiKeyRequired apiVersion headers model omitDefaults";
/// Each field of a request, with promptfoo's other names for it.
const PARAMS: [&[&str]; 11] = [
    &["temperature"],
    &["max_tokens", "max_output_tokens", "maxOutputTokens", "num_predict"],
    &["max_completion_tokens"],
    &["top_p", "topP"],
    &["stop", "stop_sequences", "stopSequences"],
    &["seed"],
    &["presence_penalty"],
    &["frequency_penalty"],
    &["response_format"],
    &["reasoning_effort"],
    &["verbosity"],
];

/// The settings of an `openai` target or of a `judge`, but for the messages.
pub(super) fn endpoint(
    provider: &Provider,
    is_judge: bool,
    config: &Config,
    omissions: &mut Omissions,
) -> Result<Map, Why> {
    let (id, settings) = (provider.filled_id(config)?, &provider.settings);
    let (vendor, model) = id.split_once(':').unwrap_or((&id, ""));
    let &(_, usual_url, usual_key) = (VENDORS.iter().find(|(name, ..)| *name == vendor))
        .ok_or("`import` knows no OpenAI-compatible endpoint of it")?;
    let (mode, rest) = model.split_once(':').unwrap_or((model, ""));
    if OTHER_MODES.split(' ').any(|other| other == mode) || id.starts_with("openai:completion") {
        return Err("it is not a chat model; write an `http` or `command` target".into());
    }
    let model =
        Some(if CHAT_MODES.contains(&mode) { rest } else { model }).filter(|it| !it.is_empty());
    let model = model.or_else(|| settings.text_at("model")).ok_or("it names no model")?;

    let is_azure = vendor.starts_with("azure");
    let url = match is_azure {
        true => azure_url(model, settings, config),
        false => own_url(vendor, provider, config).unwrap_or_else(|| usual_url.into()),
    };
    let mut endpoint = Map::of("model", model);
    if url != OPENAI {
        endpoint.set("base_url", service::url(&url, &settings.place, None, omissions)?);
    }
    let mut headers = service::headers(settings.get("headers"), None, omissions)?;
    let has_own_key = headers.pairs().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    // A key that was typed in for another server is not the vendor's, which must not go there.
    let is_elsewhere = !is_azure && url.trim_end_matches('/') != usual_url;
    match key_variable(settings, usual_key, is_elsewhere, omissions).filter(|_| !has_own_key) {
        Some(key) if is_azure => headers.set("api-key", format!("${{{key}}}")),
        Some(key) if url != OPENAI || key != "OPENAI_API_KEY" => endpoint.set("api_key_env", key),
        _ => {}
    }
    endpoint.set_unless_empty("headers", headers);

    let mut params = Map::default();
    let name = model.rsplit('/').next().unwrap_or(model);
    let reasons = ["o1", "o3", "o4", "gpt-5"].iter().any(|start| name.starts_with(start));
    // What promptfoo sends unless it is told otherwise.
    if !(is_judge
        || reasons
        || ["google", "ollama"].contains(&vendor)
        || settings.text_at("omitDefaults") == Some("true"))
    {
        params = Map::of("temperature", Yaml::bare(0)).with("max_tokens", Yaml::bare(1024));
    }
    add_params(&mut params, settings, reasons, config, omissions);
    endpoint.set_unless_empty("params", params);
    Ok(endpoint)
}

/// Whether a variable of the config's `env` becomes a `base_url`.
pub(super) fn is_base_url(variable: &str) -> bool {
    let vendor = variable.strip_suffix("_BASE_URL").map(|start| start.trim_end_matches("_API"));
    VENDORS.iter().any(|(name, url, _)| !url.is_empty() && vendor == Some(&variable_for(name)))
}

fn own_url(vendor: &str, provider: &Provider, config: &Config) -> Option<String> {
    let settings = &provider.settings;
    let variable = |ending: &str| {
        let name = format!("{}_{ending}", variable_for(vendor));
        let own = provider.written.get("env").and_then(|env| env.text_at(&name));
        own.or_else(|| config.setting(&name))
    };
    let host = settings.text_at("apiHost").or_else(|| variable("API_HOST"));
    let host = host.map(|host| format!("https://{host}/v1"));
    let base = settings
        .text_at("apiBaseUrl")
        .or_else(|| variable("API_BASE_URL"))
        .or_else(|| variable("BASE_URL"));
    // These two have an API of their own at the base, and the compatible one under it.
    let path = if ["anthropic", "ollama"].contains(&vendor) { "/v1" } else { "" };
    host.or_else(|| Some(format!("{}{path}", base?.trim_end_matches('/').trim_end_matches(path))))
}

fn azure_url(deployment: &str, settings: &Node, config: &Config) -> String {
    let host = settings.text_at("apiBaseUrl").or_else(|| settings.text_at("apiHost"));
    let host =
        host.or_else(|| config.setting("AZURE_API_HOST")).unwrap_or("{{env.AZURE_API_HOST}}");
    let scheme = if host.contains("://") { "" } else { "https://" };
    let version = settings.text_at("apiVersion").unwrap_or("2024-12-01-preview");
    let host = host.trim_end_matches('/');
    format!("{scheme}{host}/openai/deployments/{deployment}?api-version={version}")
}

fn key_variable(
    settings: &Node,
    usual: Option<&str>,
    is_elsewhere: bool,
    omissions: &mut Omissions,
) -> Option<String> {
    let named = settings.text_at("apiKeyEnvar");
    let Some(key) = settings.get("apiKey") else {
        let is_required = settings.text_at("apiKeyRequired") != Some("false");
        return named.or(usual.filter(|_| is_required)).map(String::from);
    };
    let typed = key.as_str().unwrap_or_default();
    let name = named.or(usual.filter(|_| !is_elsewhere)).unwrap_or("PROVIDER_API_KEY");
    Some(variable_in(typed).map_or_else(|| omissions.variable(&key.place, name, typed), Into::into))
}

fn add_params(
    params: &mut Map,
    settings: &Node,
    reasons: bool,
    config: &Config,
    omissions: &mut Omissions,
) {
    for Entry { key, node, place } in settings.entries() {
        let name = PARAMS.iter().find(|names| names.contains(&key.as_str())).map(|names| names[0]);
        match (key.as_str(), name, config.followed(node)) {
            _ if ADDRESS.split(' ').any(|known| known == key) => {}
            ("generationConfig", ..) => add_params(params, node, reasons, config, omissions),
            ("passthrough", ..) => {
                let fields = service::without_keys(node, omissions);
                fields.entries().iter().for_each(|field| params.set(&field.key, &field.node));
            }
            // Such models refuse these, so promptfoo does not send them.
            (_, Some("temperature" | "max_tokens"), _) if reasons => {}
            (_, Some(name), Ok(value)) => params.set(name, &value),
            (_, _, value) => {
                let why = value.err().unwrap_or_else(|| {
                    "if the chat completions API has it, add it to `params`".into()
                });
                let original = Node::map([(key.as_str(), node.clone())], place.clone());
                omissions.leave_out(&format!("the setting `{key}`"), &original, &why);
            }
        }
    }
}
