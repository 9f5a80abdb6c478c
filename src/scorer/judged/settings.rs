//! The suite's `judge` key.

use xxhash_rust::xxh3::xxh3_64;

use crate::client::chat::{Api, Endpoint, Model};
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::order::Order;
use crate::setting::{Key, Located, Schema, Section, Setting, map_schema, section};

pub(super) const KEYS: &[&[Key]] = &[Endpoint::KEYS, Messages::KEYS];
const REQUEST: &str = "{{input}}";

section! {
    struct Messages {
        /// The API that the server speaks; `chat` completions if left out.
        api: Api = Api::Chat,
        /// Words for the start of the system message, before each metric's instructions.
        system: Option<String>,
        /// The user's message, in which `{{input}}` is the texts to grade. If left out, those alone.
        prompt: Option<Located<String>>,
    }
}

/// A judge whose settings are valid.
pub(crate) struct JudgeSettings {
    pub(super) model: Model,
    /// As typed.
    endpoint: Endpoint,
    /// A map, sorted by name.
    pub(super) params: Node,
    system: Option<String>,
    prompt: String,
    /// A digest of the `base_url` and the `headers` of a metric's own judge, if it has any.
    pub(super) route: Option<u64>,
}

impl Setting for JudgeSettings {
    fn read(node: &Node) -> Result<Self, Problems> {
        Endpoint::check_keys(node, KEYS)?;
        let endpoint = Endpoint::read_keys(node)?;
        let Messages { api, system, prompt } = Messages::read_keys(node)?;
        let model = endpoint.clone().validate(api)?;
        if let Some(prompt) = prompt.as_ref().filter(|it| it.value.matches(REQUEST).count() != 1) {
            let message = format!("the judge's `prompt` must hold `{REQUEST}` once");
            let help = "it stands for the texts to grade; say how to grade them in a `rubric`";
            return Err(Problem::at(&prompt.place, message).help(help).into());
        }
        let mut params = node.get("params").map_or(&[][..], Node::entries).to_vec();
        params.order_by(|a, b| a.key.cmp(&b.key));
        let params = Node { value: Value::Map(params), place: node.place.clone() };
        let prompt = prompt.map_or_else(|| REQUEST.into(), |prompt| prompt.value);
        Ok(Self { model, endpoint, params, system, prompt, route: None })
    }

    fn schema() -> Schema {
        map_schema(KEYS)
    }
}

impl JudgeSettings {
    pub(super) fn system_message(&self, instructions: &str) -> String {
        self.system.as_ref().map_or_else(
            || instructions.into(),
            |system| format!("{}\n\n{instructions}", system.trim_end()),
        )
    }

    pub(super) fn user_message(&self, texts: &str) -> String {
        self.prompt.replacen(REQUEST, texts, 1)
    }

    /// Leaves out the URL and the headers, which differ between machines and may hold a key.
    pub(super) fn signature(&self, instructions: &str) -> String {
        let digest = |text: &str| format!("{:012x}", xxh3_64(text.as_bytes()) >> 16);
        let messages = serde_json::json!([self.system_message(instructions), self.prompt]);
        let mut signature =
            format!("model={} prompt={}", self.endpoint.model.value, digest(&messages.to_string()));
        if !self.params.entries().is_empty() {
            signature += &format!(" params={}", digest(&json::write(&self.params)));
        }
        signature + &self.api()
    }

    pub(super) fn url(&self) -> &str {
        self.endpoint.base_url.as_ref().map_or("", |url| &url.0.source)
    }

    /// Identifies the judge in cache keys: the model, its settings and its server, but no API key.
    pub(super) fn identity(&self) -> String {
        let url = self.url();
        // The values of the URL's variables count, since they may later name another server.
        let variables = url.split("${").skip(1).filter_map(|rest| rest.split_once('}'));
        let values: Vec<_> = variables.map(|(name, _)| std::env::var(name).ok()).collect();
        // A gateway may choose the model by a header.
        let headers = self.endpoint.headers.0.iter().map(|(name, value)| [name, &value.source]);
        let (model, headers) = (&self.endpoint.model.value, headers.collect::<Vec<_>>());
        serde_json::json!([url, values, headers, model, json::write(&self.params)]).to_string()
            + &self.api()
    }

    /// The default API has no name in a signature or a cache key.
    fn api(&self) -> String {
        if self.model.api == Api::Chat { String::new() } else { format!(" api={}", self.model.api) }
    }
}
