//! A model behind an OpenAI-compatible API.

use std::sync::Arc;

use super::exchange::{require_fields, require_placeholder};
use super::{Built, CallError, CallKind, Caller, Kind, RunSettings, Setup, Target};
use crate::case::{Case, Part, Reply, Request};
use crate::client::chat::{Chat, Completion, Endpoint, Model};
use crate::client::template::Template;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Key, Section, check_keys, map_schema, section};

const KEYS: &[&[Key]] = &[Endpoint::KEYS, Messages::KEYS];

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "openai",
    about: "A model behind an OpenAI-compatible chat completions API.",
    schema: || map_schema(KEYS),
    build,
}];

section! {
    #[derive(Clone)]
    struct Messages {
        /// The system message.
        system: Option<Template>,
        /// The user's message, with `{{input}}` or `{{input.field}}` in it. If left out, the input.
        prompt: Option<Template>,
    }
}

fn build(node: &Node, _: &Setup<'_>) -> Built {
    check_keys(node, KEYS)?;
    let model = Endpoint::read_keys(node)?.validate()?;
    let target = OpenAi { model, messages: Messages::read_keys(node)? };
    if let Some(prompt) = &target.messages.prompt {
        require_placeholder(&target.templates(), &prompt.place)?;
    }
    Ok(Box::new(target))
}

struct OpenAi {
    model: Model,
    messages: Messages,
}

impl OpenAi {
    fn templates(&self) -> Vec<&Template> {
        self.messages.system.iter().chain(&self.messages.prompt).collect()
    }
}

impl Target for OpenAi {
    fn start(&self, settings: &RunSettings) -> Result<Arc<dyn Caller>, Problems> {
        let chat = self.model.connect(settings.timeout())?;
        Ok(Arc::new(Started { chat, messages: self.messages.clone() }))
    }

    fn identity(&self) -> String {
        let Messages { system, prompt } = &self.messages;
        let sources = [system, prompt].map(|message| message.as_ref().map(|text| &text.source));
        format!("openai {} {}", self.model.identity(), serde_json::json!(sources))
    }

    fn call_kind(&self) -> CallKind {
        CallKind::External
    }

    fn gives(&self, part: Part<'_>) -> bool {
        part == Part::Output
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        require_fields(&self.templates(), cases).map(|()| Vec::new())
    }
}

struct Started {
    chat: Chat,
    messages: Messages,
}

impl Caller for Started {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        let fill = |message: &Option<Template>| message.as_ref().map(|text| text.fill(request));
        let (system, prompt) = (fill(&self.messages.system), fill(&self.messages.prompt));
        let prompt = prompt.as_deref().unwrap_or(request.text());
        let Completion { text, is_cut_short, usage } =
            self.chat.complete(system.as_deref(), prompt, &[])?;
        Ok(Reply { usage, is_cut_short, ..Reply::new(text) })
    }
}
