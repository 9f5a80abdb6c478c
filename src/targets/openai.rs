//! A model behind an OpenAI-compatible API.

use std::path::PathBuf;
use std::sync::Arc;

use super::exchange::{require_fields, require_placeholder};
use super::tools::{Tools, with_results};
use super::{Built, CallError, Kind, RunSettings, Setup, Started, Target};
use crate::case::{Case, Part, Reply, Request, Speaker};
use crate::cassette::{Asker, Cassette, ModelClient};
use crate::client::chat::{Completion, Endpoint, Model, message};
use crate::client::template::Template;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Key, Section, map_schema, section};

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
        /// Messages to put after it and before each input, such as worked examples.
        messages: Vec<MessageTemplate> = Vec::new(),
        /// The user's message, with `{{input}}` or `{{input.field}}` in it. If left out, the input.
        prompt: Option<Template>,
        /// The tools that the model may call: each `{name, description, parameters}`, or as OpenAI or Anthropic writes it.
        tools: Option<Tools>,
    }
}

section! {
    #[derive(Clone)]
    struct MessageTemplate {
        /// Who speaks.
        role: Speaker,
        /// What they say, which may have placeholders.
        content: Template,
    }
}

impl Messages {
    /// The messages that come before the input.
    fn opening(&self) -> impl Iterator<Item = (Speaker, &Template)> {
        let system = self.system.iter().map(|system| (Speaker::System, system));
        system.chain(self.messages.iter().map(|message| (message.role, &message.content)))
    }

    fn templates(&self) -> Vec<&Template> {
        self.opening().map(|(_, template)| template).chain(&self.prompt).collect()
    }

    /// Each in JSON. An input that is a list of messages is sent as it is, in place of the prompt.
    fn fill(&self, request: &Request) -> Result<Vec<String>, CallError> {
        let opening = self.opening().map(|(role, text)| message(role, &text.fill(request)));
        let so_far = request.messages_worded(|turn| match &self.prompt {
            Some(prompt) => prompt.fill(turn),
            None => turn.text().into(),
        });
        let so_far = match request.earlier {
            Some(_) => with_results(so_far)?,
            None => so_far.into_iter().map(|message| message.json().into()).collect(),
        };
        Ok(opening.chain(so_far).collect())
    }
}

fn build(node: &Node, _: &Setup<'_>) -> Built {
    Endpoint::check_keys(node, KEYS)?;
    let model = Endpoint::read_keys(node)?.validate()?;
    let target = OpenAi { model, messages: Messages::read_keys(node)? };
    if let Some(prompt) = &target.messages.prompt {
        require_placeholder(&target.messages.templates(), &prompt.place)?;
    }
    if let (Some(tools), Some(_)) =
        (&target.messages.tools, node.get("params").and_then(|it| it.get("tools")))
    {
        let message = "`tools` is also given in `params`";
        return Err(Problem::at(&tools.place, message).help("remove it there").into());
    }
    Ok(Box::new(target))
}

struct OpenAi {
    model: Model,
    messages: Messages,
}

impl Target for OpenAi {
    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        let client = ModelClient::connect(&self.model, settings.limits(), cassette)?;
        let (model, messages) = (self.model.clone(), self.messages.clone());
        Ok(Arc::new(move |request: &Request| {
            let tools = messages.tools.as_ref().map(|tools| ("tools", tools.json.clone()));
            let question = model.question(&messages.fill(request)?, tools.as_slice());
            let asker = (Asker::Target { repeat: request.repeat() }, request.id());
            // The suite's `reasoning` decides what is scored, as for any other target.
            let Completion { whole, is_cut_short, unknown_finish, usage, tool_calls, .. } =
                client.complete(asker, &question, |chat| chat.ask(&question))?;
            let tool_calls = tool_calls.into();
            Ok(Reply { usage, is_cut_short, unknown_finish, tool_calls, ..Reply::new(whole) })
        }))
    }

    fn identity(&self) -> String {
        let Messages { system, messages, prompt, tools } = &self.messages;
        let sources = [system, prompt].map(|message| message.as_ref().map(|text| &text.source));
        let between: String =
            messages.iter().map(|it| message(it.role, &it.content.source)).collect();
        let tools = tools.as_ref().map_or("", |tools| &tools.json);
        format!("openai {} {}{between}{tools}", self.model.identity(), serde_json::json!(sources))
    }

    fn programs(&self) -> Option<Vec<PathBuf>> {
        None
    }

    fn gives(&self, part: Part<'_>) -> bool {
        part == Part::Output || (part == Part::ToolCalls && self.messages.tools.is_some())
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let opening: Vec<_> = self.messages.opening().map(|(_, template)| template).collect();
        require_fields(&opening, cases)?;
        self.messages.tools.iter().try_for_each(|tools| tools.check_spelling(cases))?;
        let unoffered = self.messages.tools.as_ref().and_then(|tools| tools.unoffered(cases));
        let Some(prompt) = &self.messages.prompt else {
            return Ok(unoffered.into_iter().collect());
        };
        let has_messages = |case: &&Case| !case.input.messages().is_empty();
        require_fields(&[prompt], cases.iter().filter(|case| !has_messages(case)))?;
        if !cases.is_empty() && cases.iter().all(|case| has_messages(&case)) {
            let message = "this `prompt` is never sent, as every input is a list of messages";
            let help = "put what every case needs in `system`, and remove `prompt`";
            return Err(Problem::at(&prompt.place, message).help(help).into());
        }
        let unused = cases.iter().find(has_messages).map(|case| {
            let words = format!(
                "case `{}` is a list of messages, which is sent without this `prompt`",
                case.id
            );
            Problem::at(&prompt.place, words).help("put what every case needs in `system`")
        });
        Ok(unused.into_iter().chain(unoffered).collect())
    }
}
