//! A model behind OpenAI's or Anthropic's API, or a server that speaks one of them.

use std::path::PathBuf;
use std::sync::Arc;

use super::exchange::{require_fields, require_placeholder};
use super::tool_loop::ToolLoop;
use super::tools::{ToolList, Tools, with_results};
use super::{Attempts, Built, CallError, Caller, Kind, RunSettings, Setup, Started, Target};
use crate::case::{Case, Message, Part, Reply, Request, Speaker};
use crate::cassette::{Cassette, ModelClient};
use crate::client::chat::{Api, Endpoint, Model};
use crate::client::template::Template;
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{Count, Key, Section, choice, map_schema, section};

const OPENAI_KEYS: &[&[Key]] = &[Endpoint::KEYS, Messages::KEYS, OpenAi::KEYS];
const ANTHROPIC_KEYS: &[&[Key]] = &[Endpoint::KEYS, Messages::KEYS];
const DEFAULT_MAX_STEPS: usize = 10;

pub(super) const KINDS: &[Kind] = &[
    Kind {
        name: "openai",
        about: "A model behind an OpenAI-compatible API.",
        schema: || map_schema(OPENAI_KEYS),
        build: build_openai,
    },
    Kind {
        name: "anthropic",
        about: "A model behind Anthropic's messages API.",
        schema: || map_schema(ANTHROPIC_KEYS),
        build: |node, _| {
            Endpoint::check_keys(node, ANTHROPIC_KEYS)?;
            build(node, Api::Anthropic)
        },
    },
];

choice! {
    enum OpenAiApi {
        Chat = "chat",
        Responses = "responses",
    }
}

section! {
    struct OpenAi {
        /// The API to speak; `chat` completions if left out.
        api: OpenAiApi = OpenAiApi::Chat,
    }
}

section! {
    #[derive(Clone)]
    struct Messages {
        /// The system message.
        system: Option<Template>,
        /// Messages to put between the system message and each input, such as worked examples.
        messages: Vec<MessageTemplate> = Vec::new(),
        /// The user's message, with `{{input}}` or `{{input.field}}` in it. If left out, the input.
        prompt: Option<Template>,
        /// The tools that the model may call: each `{name, description, parameters}`, or as OpenAI or Anthropic writes it.
        tools: Option<ToolList>,
        /// The most requests for one case, when `stubs` answer the model's tool calls and it is asked again; 10 if left out.
        max_steps: Count<1000> = Count(DEFAULT_MAX_STEPS),
    }
}

section! {
    #[derive(Clone)]
    struct MessageTemplate {
        /// Who speaks.
        role: Speaker,
        /// The text of the message, which may have placeholders.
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

    /// An input that is a list of messages is sent as it is, in place of the prompt.
    fn fill(&self, api: Api, request: &Request) -> Result<Vec<Message>, CallError> {
        let opening = self.opening().map(|(role, text)| Message::new(role, &text.fill(request)));
        let so_far = request.messages_worded(|turn| match &self.prompt {
            Some(prompt) => prompt.fill(turn),
            None => turn.text().into(),
        });
        let so_far = if request.earlier.is_some() { with_results(api, so_far)? } else { so_far };
        Ok(opening.chain(so_far).collect())
    }
}

fn build_openai(node: &Node, _: &Setup<'_>) -> Built {
    Endpoint::check_keys(node, OPENAI_KEYS)?;
    match OpenAi::read_keys(node)?.api {
        OpenAiApi::Chat => build(node, Api::Chat),
        OpenAiApi::Responses => build(node, Api::Responses),
    }
}

fn build(node: &Node, api: Api) -> Built {
    let model = Endpoint::read_keys(node)?.validate(api)?;
    let messages = Messages::read_keys(node)?;
    let tools = messages.tools.as_ref().map(|tools| tools.written_for(api)).transpose()?;
    if let Some(prompt) = &messages.prompt {
        require_placeholder(&messages.templates(), &prompt.place)?;
    }
    if let (Some(tools), Some(_)) = (&tools, node.get("params").and_then(|it| it.get("tools"))) {
        let message = "`tools` is also given in `params`";
        return Err(Problem::at(&tools.place, message).help("remove it there").into());
    }
    Ok(Box::new(ModelTarget { model, messages, tools }))
}

struct ModelTarget {
    model: Model,
    messages: Messages,
    tools: Option<Tools>,
}

struct Running {
    messages: Messages,
    tool_loop: ToolLoop,
}

impl Caller for Running {
    fn call(&self, request: &Request) -> Result<Reply, CallError> {
        self.call_in_steps(request, &mut |attempt| attempt())
    }

    fn call_in_steps(&self, request: &Request, attempts: Attempts<'_>) -> Result<Reply, CallError> {
        let messages = self.messages.fill(self.tool_loop.model.api, request)?;
        self.tool_loop.run(request, messages, attempts)
    }
}

impl Target for ModelTarget {
    fn start(&self, settings: &RunSettings, cassette: Option<&Arc<Cassette>>) -> Started {
        let tool_loop = ToolLoop {
            client: ModelClient::connect(&self.model, settings.limits(), cassette)?,
            model: self.model.clone(),
            tools: self.tools.as_ref().map(|tools| ("tools", tools.json.clone())),
            max_steps: self.messages.max_steps.0,
        };
        Ok(Arc::new(Running { messages: self.messages.clone(), tool_loop }))
    }

    /// A request for each call that is expected, and one for the answer. If the case does not say, two
    /// calls are a guess.
    #[cfg(feature = "cli")]
    fn usual_calls(&self, case: &Case) -> usize {
        let Some(stubs) = case.stubs() else { return 1 };
        let calls = case.expected_calls().map_or(stubs.tools().len().min(2), |it| it.0.len());
        self.messages.max_steps.0.min(calls + 1)
    }

    fn takes_stubs(&self) -> bool {
        self.tools.is_some()
    }

    fn identity(&self) -> String {
        let Messages { system, messages, prompt, max_steps: Count(steps), .. } = &self.messages;
        let sources = [system, prompt].map(|message| message.as_ref().map(|text| &text.source));
        let between: String = messages
            .iter()
            .map(|it| Message::new(it.role, &it.content.source).json.to_string())
            .collect();
        let tools = self.tools.as_ref().map_or("", |tools| &tools.json);
        let steps = if *steps == DEFAULT_MAX_STEPS { String::new() } else { format!(" {steps}") };
        format!(
            "openai {} {}{between}{tools}{steps}",
            self.model.identity(),
            serde_json::json!(sources)
        )
    }

    fn programs(&self) -> Option<Vec<PathBuf>> {
        None
    }

    fn gives(&self, part: Part<'_>) -> bool {
        part == Part::Output || (part == Part::ToolCalls && self.tools.is_some())
    }

    fn admit(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let opening: Vec<_> = self.messages.opening().map(|(_, template)| template).collect();
        require_fields(&opening, cases)?;
        self.tools.iter().try_for_each(|tools| tools.check_spelling(cases))?;
        let unoffered = self.tools.as_ref().and_then(|tools| tools.unoffered(cases));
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
