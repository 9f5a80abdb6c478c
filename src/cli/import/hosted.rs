//! A hosted model, with the request that promptfoo sends it.

use regex::regex;

use super::config::{Config, each, is_in_shell, printed};
use super::inert;
use super::omissions::{Omissions, Why};
use super::provider::Provider;
use super::secrets::{variable_for, variable_in};
use super::service;
use crate::client::chat::Api;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::{Entry, Node};
use crate::error::Place;

/// promptfoo's prefix, the base URL, and the variable that promptfoo reads the key from.
const VENDORS: [(&str, &str, Option<&str>); 16] = [
    ("openai", OPENAI, Some("OPENAI_API_KEY")),
    ("anthropic", ANTHROPIC, Some("ANTHROPIC_API_KEY")),
    ("azure", "", Some("AZURE_API_KEY")),
    ("azureopenai", "", Some("AZURE_API_KEY")),
    ("cerebras", "https://api.cerebras.ai/v1", Some("CEREBRAS_API_KEY")),
    ("deepseek", "https://api.deepseek.com/v1", Some("DEEPSEEK_API_KEY")),
    ("fireworks", "https://api.fireworks.ai/inference/v1", Some("FIREWORKS_API_KEY")),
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
const ANTHROPIC: &str = "https://api.anthropic.com/v1";
/// Words between the vendor and the model.
const CHAT_MODES: [&str; 4] = ["chat", "messages", "responses", "completion"];
const OTHER_MODES: &str = "agents assistant chatkit claude-agent-sdk codex codex-sdk embedding \
    embeddings feature-extraction image live moderation realtime sentence-similarity \
    text-classification text-generation token-classification transcription video";
/// Settings that are no part of a request's body.
const ADDRESS: &str = "apiBaseUrl apiHost apiKey apiKeyEnvar apiKeyRequired apiVersion headers \
    model omitDefaults showThinking";
/// Endings of the variables from which promptfoo takes a field that the config leaves out.
const SAMPLING: &str =
    "TEMPERATURE MAX_TOKENS MAX_COMPLETION_TOKENS TOP_P PRESENCE_PENALTY FREQUENCY_PENALTY";

fn api_of(vendor: &str, mode: &str) -> Api {
    // Where an id names no API, `mode` is the model.
    let needs_responses = regex!(r"^gpt-(5\.([6-9]|\d\d)|[6-9])\b|^(gpt-5|o\d).*-(pro|codex)\b");
    match vendor {
        "anthropic" => Api::Anthropic,
        _ if mode == "responses" => Api::Responses,
        "openai" if needs_responses.is_match(mode) => Api::Responses,
        _ => Api::Chat,
    }
}

/// The field of a request that a setting of promptfoo's gives as it is.
fn field(api: Api, setting: &str) -> Option<&str> {
    let field = match (api, setting) {
        (Api::Chat, "max_output_tokens" | "maxOutputTokens" | "num_predict") => "max_tokens",
        (Api::Chat, "stop_sequences" | "stopSequences") => "stop",
        (Api::Chat, "topP") => "top_p",
        _ => setting,
    };
    let known = match api {
        Api::Chat => {
            "temperature top_p max_tokens max_completion_tokens stop seed presence_penalty \
            frequency_penalty response_format reasoning_effort verbosity tool_choice"
        }
        Api::Responses => {
            "temperature top_p max_output_tokens reasoning truncation parallel_tool_calls"
        }
        Api::Anthropic => "temperature top_p top_k max_tokens stop_sequences",
    };
    known.split(' ').any(|it| it == field).then_some(field)
}

/// The settings of a target or of a `judge`, but for the messages.
pub(super) fn endpoint(
    provider: &Provider,
    is_judge: bool,
    config: &Config,
    omissions: &mut Omissions,
) -> Result<(Api, Map), Why> {
    let (id, settings) = (provider.filled_id(config)?, &provider.settings);
    let (vendor, model) = id.split_once(':').unwrap_or((&id, ""));
    let &(_, usual_url, usual_key) =
        (VENDORS.iter().find(|(name, ..)| *name == vendor)).ok_or(match vendor {
            "github" => "GitHub Models is retired; name another vendor",
            "file" => {
                "only a program in JavaScript or Python can be called; write a `command` target"
            }
            _ => "`import` knows no OpenAI-compatible endpoint of it",
        })?;
    let (mode, rest) = model.split_once(':').unwrap_or((model, ""));
    if OTHER_MODES.split(' ').any(|other| other == mode) || id.starts_with("openai:completion") {
        return Err("it is not a chat model; write an `http` or `command` target".into());
    }
    let model =
        Some(if CHAT_MODES.contains(&mode) { rest } else { model }).filter(|it| !it.is_empty());
    let model = model.or_else(|| settings.text_at("model")).ok_or("it names no model")?;

    let (api, is_azure) = (api_of(vendor, mode), vendor.starts_with("azure"));
    if is_azure && api == Api::Responses {
        return Err("write an `openai` target with `api: responses` for it".into());
    }
    let url = match is_azure {
        true => azure_url(model, settings, config),
        false => own_url(vendor, provider, config, omissions).unwrap_or_else(|| usual_url.into()),
    };
    let mut endpoint = Map::of("model", model);
    match api {
        Api::Responses => endpoint.set("api", "responses"),
        Api::Anthropic if is_judge => endpoint.set("api", "anthropic"),
        _ => {}
    }
    let is_default = url == if api == Api::Anthropic { ANTHROPIC } else { OPENAI };
    if !is_default {
        endpoint.set("base_url", service::url(&url, &settings.place, None, omissions)?);
    }
    let mut headers = service::headers(settings.get("headers"), None, omissions)?;
    let has_own_key = headers.pairs().any(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    // A key that was typed in for another server is not the vendor's, which must not go there.
    let is_elsewhere = !is_azure && url.trim_end_matches('/') != usual_url;
    match key_variable(settings, usual_key, is_elsewhere, omissions).filter(|_| !has_own_key) {
        Some(key) if is_azure => headers.set("api-key", format!("${{{key}}}")),
        Some(key) if !is_default || Some(&*key) != usual_key => endpoint.set("api_key_env", key),
        _ => {}
    }
    endpoint.set_unless_empty("headers", headers);

    for name in SAMPLING.split(' ').map(|ending| format!("{}_{ending}", variable_for(vendor))) {
        if is_in_shell(&name) || config.dotenv_with(&name).is_some() {
            omissions.list(&settings.place, format!("{name}, which is set; add it to `params`"));
        }
    }
    let mut body = Body { api, params: Map::default(), tools: Vec::new() };
    // What promptfoo sends unless it is told otherwise.
    let omits =
        ["google", "ollama"].contains(&vendor) || settings.text_at("omitDefaults") == Some("true");
    if !(is_judge || omits) {
        let limit = if api == Api::Responses { "max_output_tokens" } else { "max_tokens" };
        // From version 5 on Claude thinks unasked, which counts towards the limit.
        let thinks = api == Api::Anthropic && regex!(r"claude-[a-z]+-[5-9]\b").is_match(model);
        let limit = (!reasons(model)).then_some((limit, if thinks { 2048 } else { 1024 }));
        let defaults = (vendor != "mistral").then_some(("temperature", 0)).into_iter().chain(limit);
        body.params = defaults.map(|(field, value)| (field, Yaml::bare(value))).collect();
    }
    body.add(settings, config, omissions);
    let has_top_p = api == Api::Anthropic && body.params.get("top_p").is_some();
    let is_sent = |field: &str| !(refuses(model, field) || has_top_p && field == "temperature");
    let params = body.params.pairs().filter(|(field, _)| is_sent(field));
    endpoint
        .set_unless_empty("params", params.map(|(field, it)| (field, it.clone())).collect::<Map>());
    if !is_judge {
        endpoint.set_unless_empty("tools", body.tools);
    }
    Ok((api, endpoint))
}

fn reasons(model: &str) -> bool {
    regex!(r"(^|/)(ft:)?(o[134]|gpt-([5-9]|daybreak|rosalind))").is_match(model)
}

/// promptfoo does not send a field that the model would refuse.
fn refuses(model: &str, field: &str) -> bool {
    let is_recent_claude =
        regex!(r"claude-(opus-4[.-][78]|mythos|[a-z]+-([5-9]|\d\d)\b)").is_match(model);
    match field {
        "temperature" => reasons(model) || is_recent_claude,
        "max_tokens" => reasons(model),
        "top_p" => is_recent_claude || model.contains("gpt-6"),
        "top_k" => is_recent_claude,
        _ => false,
    }
}

/// Whether a variable of the config's `env` becomes a `base_url`.
pub(super) fn is_base_url(variable: &str) -> bool {
    let vendor = variable.strip_suffix("_BASE_URL").map(|start| start.trim_end_matches("_API"));
    VENDORS.iter().any(|(name, url, _)| !url.is_empty() && vendor == Some(&variable_for(name)))
}

/// Whether a vendor's key is read from this variable, by promptfoo and by the suite alike.
pub(super) fn is_vendors_key(variable: &str) -> bool {
    VENDORS.iter().any(|(.., key)| *key == Some(variable))
}

fn own_url(
    vendor: &str,
    provider: &Provider,
    config: &Config,
    omissions: &mut Omissions,
) -> Option<String> {
    let settings = &provider.settings;
    let mut variable = |ending: &str| {
        let name = format!("{}_{ending}", variable_for(vendor));
        let own = provider.written.get("env").and_then(|env| env.text_at(&name));
        if let Some(value) = own.or_else(|| config.setting(&name)) {
            return Some(value.to_owned());
        } else if let Some(file) = config.dotenv_with(&name) {
            omissions.list(&Place::file(file), format!("{name}; export it where the suite runs"));
        } else if !is_in_shell(&name) {
            return None;
        }
        Some(format!("{{{{env.{name}}}}}"))
    };
    let typed = |key| settings.text_at(key).map(String::from);
    if let Some(host) = typed("apiHost").or_else(|| variable("API_HOST")) {
        return Some(format!("https://{host}/v1"));
    }
    let base = typed("apiBaseUrl").or_else(|| variable("API_BASE_URL"));
    let base = base.or_else(|| variable("BASE_URL"))?;
    // The base of these two is above the version.
    let path = if ["anthropic", "ollama"].contains(&vendor) { "/v1" } else { "" };
    Some(format!("{}{path}", base.trim_end_matches('/').trim_end_matches(path)))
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

/// What a request holds beside its messages.
struct Body {
    api: Api,
    params: Map,
    tools: Vec<Yaml>,
}

impl Body {
    fn add(&mut self, settings: &Node, config: &Config, omissions: &mut Omissions) {
        for Entry { key, node, place } in settings.entries() {
            match key.as_str() {
                _ if ADDRESS.split(' ').any(|known| known == key) => {}
                _ if inert::is_for_services(key) => {
                    omissions.note(place, &format!("promptfoo does not read `{key}` for a model"));
                }
                "generationConfig" => self.add(node, config, omissions),
                "passthrough" => {
                    let fields = service::without_keys(node, omissions);
                    fields.entries().iter().for_each(|it| self.params.set(&it.key, &it.node));
                }
                _ => self.set(key, node, config).unwrap_or_else(|why| {
                    let original = Node::map([(key.as_str(), node.clone())], place.clone());
                    omissions.leave_out(&format!("the setting `{key}`"), &original, &why);
                }),
            }
        }
    }

    fn set(&mut self, key: &str, written: &Node, config: &Config) -> Result<(), Why> {
        let value = config.followed(written)?;
        if printed(&value).contains("{{") {
            return Err("it has a variable, and only messages can differ by case".into());
        }
        match (self.api, key) {
            (_, "tools") => {
                let lists = each(Some(&value)).iter().map(|item| config.followed(item));
                let lists = lists.collect::<Result<Vec<_>, _>>()?;
                let tools = lists.iter().flat_map(|list| each(Some(list)));
                if tools.clone().any(|it| it.get("function").unwrap_or(it).get("name").is_none()) {
                    return Err(
                        "list each as `{name, description, parameters}` under `tools`".into()
                    );
                }
                self.tools = tools.map(Yaml::from).collect();
            }
            (Api::Responses, "reasoning_effort") => {
                self.params.set("reasoning", Map::of("effort", &value));
            }
            (Api::Responses, "response_format") => {
                let inner = value.get("json_schema").unwrap_or(&value);
                let mut format = Map::of("type", value.text_at("type").unwrap_or("text"));
                if let Some(schema) = inner.get("schema") {
                    format.set("name", inner.text_at("name").unwrap_or("response_schema"));
                    format = format.with("schema", &config.followed(schema)?);
                    format.set("strict", Yaml::bare(true));
                }
                self.params.set("text", Map::of("format", format));
            }
            _ if printed(&value).contains("file://") => {
                return Err("it contains a `file://` reference; replace that with the file's contents, and import again".into());
            }
            (api, _) => {
                let field =
                    field(api, key).ok_or("if the model's API has it, add it to `params`")?;
                self.params.set(field, &value);
            }
        }
        Ok(())
    }
}
