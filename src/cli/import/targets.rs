//! Every provider with every prompt: one `target`, or a `matrix` of them.

use std::collections::BTreeSet;

use super::config::{Config, each};
use super::hosted;
use super::inputs::Inputs;
use super::names::Names;
use super::omissions::{Omissions, Why};
use super::program::{self, Adapter};
use super::prompts::{Message, Prompt};
use super::provider::Provider;
use super::script;
use super::secrets::refuse_key;
use super::service::{self, Filling};
use crate::client::chat::Api;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::Node;
use crate::document::json::quoted;

/// No such program exists, so a suite that still names it cannot pass.
const STAND_IN: &str = "name-your-system-here";

pub(super) struct Entry {
    name: String,
    kind: &'static str,
    settings: Map,
    output: Output,
}

/// What promptfoo hands to the assertions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Output {
    Text,
    /// A reply in JSON is parsed, and a check of its text sees it written anew.
    Json,
    /// A reply with tool calls is those calls, as chat completions has them.
    Calls,
    /// The same, in a form that the adapters do not rebuild.
    OtherCalls,
}

#[derive(Default)]
pub(super) struct Targets {
    pub entries: Vec<Entry>,
    pub adapters: BTreeSet<Adapter>,
}

/// The kind of a target, its settings, and what it gives.
type Built = (&'static str, Map, Output);

/// What building a target draws on, and adds to.
pub(super) struct Builder<'a, 'b> {
    pub config: &'a Config,
    /// Whether the tests have code, which must be told the type and the metadata of an output.
    pub has_code: bool,
    pub inputs: &'a mut Inputs<'b>,
    pub omissions: &'a mut Omissions,
}

impl Builder<'_, '_> {
    pub fn all(mut self, providers: &[Provider], prompts: &[Prompt]) -> Targets {
        let (mut targets, mut names) = (Targets::default(), Names::default());
        let is_only = prompts.len() == 1 && providers.iter().all(Provider::is_hosted);
        for provider in providers {
            for (number, prompt) in self.prompts_of(provider, prompts) {
                let with_settings = provider.with_settings(prompt.settings.as_ref());
                let built = self.one(&with_settings, prompt, is_only);
                let left_out =
                    |why: Why| self.omissions.leave_out("a provider", &provider.written, &why);
                let Ok((kind, settings, output)) = built.map_err(left_out) else { continue };
                let of_provider = match (&provider.label, settings.get("model")) {
                    (Some(name), _) | (None, Some(Yaml::Text(name))) => {
                        name.rsplit('/').next().unwrap_or(name)
                    }
                    _ => kind,
                };
                let of_prompt = prompt.name.clone().unwrap_or_else(|| format!("prompt{number}"));
                let name = match (providers.len(), prompts.len()) {
                    (_, 1) => of_provider.into(),
                    (1, _) => of_prompt,
                    _ => format!("{of_provider} {of_prompt}"),
                };
                let name = names.unique(&name, "entry");
                targets.entries.push(Entry { name, kind, settings, output });
                let adapter = Adapter::of(&provider.id).map_or(Adapter::Node, |(it, _)| it);
                targets.adapters.extend((kind == "command").then_some(adapter));
            }
            if let Some(transform) = provider.written.get("transform") {
                let why = "the assertions now read the output as it comes";
                self.omissions.leave_out("a provider's `transform`", transform, why);
            }
        }
        targets
    }

    /// The prompts that the provider names by label, or else all of them, each with its number.
    fn prompts_of<'p>(
        &mut self,
        provider: &Provider,
        all: &'p [Prompt],
    ) -> Vec<(usize, &'p Prompt)> {
        let labels = each(provider.written.get("prompts"));
        let has = |prompt: &Prompt, label: &Node| label.as_str() == prompt.name.as_deref();
        for label in labels.iter().filter(|label| !all.iter().any(|prompt| has(prompt, label))) {
            let why = "no imported prompt has that label";
            self.omissions.leave_out("one of a provider's `prompts`", label, why);
        }
        let is_wanted = |prompt| labels.is_empty() || labels.iter().any(|label| has(prompt, label));
        let wanted: Vec<_> = (1..).zip(all).filter(|(_, prompt)| is_wanted(prompt)).collect();
        if wanted.is_empty() {
            let why = "none of its prompts was imported";
            self.omissions.leave_out("a provider", &provider.written, why);
        }
        wanted
    }

    /// If this prompt `is_only` and goes to models alone, it may be the input of each case.
    fn one(&mut self, provider: &Provider, prompt: &Prompt, is_only: bool) -> Result<Built, Why> {
        const NO_FUNCTION: &str = "a prompt function can go only to a program in JavaScript, or to chat completions without tools or a schema";
        if let Some((adapter, program)) = Adapter::of(&provider.id) {
            let mut options = match &prompt.function {
                Some(_) if adapter == Adapter::Python => return Err(NO_FUNCTION.into()),
                Some(function) => Map::of("promptFunction", function.as_str()),
                None => Map::of("prompt", as_text(prompt, self.inputs)?),
            };
            options
                .set_unless_empty("config", program::settings(&provider.settings, self.omissions));
            if prompt.as_text().is_none() {
                options.set("isChat", Yaml::bare(true));
            }
            return self.adapted(adapter, program, options, provider);
        } else if provider.is_service() {
            return match prompt.function {
                Some(_) => Err(NO_FUNCTION.into()),
                None => self.service(provider, prompt),
            };
        }
        let Self { config, inputs, omissions, .. } = self;
        let (api, endpoint) = hosted::endpoint(provider, false, config, omissions)?;
        let format =
            provider.settings.get("response_format").and_then(|it| config.followed(it).ok());
        let output = match (endpoint.get("tools"), api) {
            (Some(_), Api::Chat) => Output::Calls,
            (Some(_), _) => Output::OtherCalls,
            _ if format.is_some_and(|it| it.text_at("type") == Some("json_schema")) => Output::Json,
            _ => Output::Text,
        };
        if let Some(function) = &prompt.function {
            if api != Api::Chat || output != Output::Text {
                return Err(NO_FUNCTION.into());
            }
            let note =
                "the adapter runs this function and calls the model, so no tokens are counted";
            omissions.note(&prompt.written.place, note);
            let options = Map::of("promptFunction", function.as_str()).with("config", endpoint);
            return self.adapted(Adapter::Node, "chat", options, provider);
        }
        let target = match prompt.as_text().filter(|text| inputs.gives_a_chat(text)) {
            Some(text) if is_only => inputs.send_whole(text).map(|()| endpoint)?,
            Some(_) => return Err("its prompt is a chat that differs by case; import it without the other prompts and providers".into()),
            None => with_messages(endpoint, prompt, inputs)?,
        };
        Ok((if api == Api::Anthropic { "anthropic" } else { "openai" }, target, output))
    }

    /// An `http` target, unless only JavaScript can tell what the output is.
    fn service(&mut self, provider: &Provider, prompt: &Prompt) -> Result<Built, Why> {
        let is_chat = "it is sent a chat; put the messages in the `body` of an `http` target";
        let filling = Filling { inputs: self.inputs, prompt: prompt.as_text().ok_or(is_chat)? };
        let request = service::request(provider, filling, self.omissions)?;
        let keys = ["transformResponse", "responseParser"];
        let Some(code) = keys.iter().find_map(|key| provider.settings.text_at(key)) else {
            return Ok(("http", request, Output::Json));
        };
        match script::pointer(code, "json") {
            _ if code.trim() == "text" => Ok(("http", request, Output::Text)),
            // `json` alone gives the response's `output` if it has one, which no pointer can say.
            Some(pointer) if !pointer.is_empty() && !self.has_code => {
                Ok(("http", request.with("output", pointer), Output::Text))
            }
            _ => {
                refuse_key(code)?;
                let request = request.with("transformResponse", code.trim().trim_end_matches(';'));
                self.adapted(Adapter::Node, "http", Map::of("config", request), provider)
            }
        }
    }

    fn adapted(
        &self,
        adapter: Adapter,
        program: &str,
        mut options: Map,
        provider: &Provider,
    ) -> Result<Built, Why> {
        if self.has_code {
            options.set("tells", Yaml::bare(true));
        }
        let mut argv = adapter.argv("provider", program, options, self.config)?;
        let python = provider.settings.text_at("pythonExecutable").filter(|it| !it.contains('/'));
        python.into_iter().for_each(|python| argv[0] = python.into());
        Ok(("command", Map::of("argv", argv).with("reply", "json"), Output::Text))
    }
}

impl Targets {
    pub fn outputs(&self) -> BTreeSet<Output> {
        self.entries.iter().map(|entry| entry.output).collect()
    }

    /// Sets `target` to what the entries share, and `matrix` to the rest.
    pub fn write(&self, suite: &mut Map) {
        let Some(first) = self.entries.first() else {
            let note =
                "No provider could be imported. Until this names your system, every run fails.";
            suite.comment([note.into()]);
            return suite.set("target", Map::of("command", vec![STAND_IN]));
        };
        let is_of_one_kind = self.entries.iter().all(|entry| entry.kind == first.kind);
        let is_alike = |key: &str| {
            self.entries.iter().all(|it| it.settings.get(key) == first.settings.get(key))
        };
        // An entry with another URL may be of another origin, and would not inherit the keys.
        let is_shared = |key: &str| match key {
            "headers" | "api_key_env" => [key, "url", "base_url"].into_iter().all(is_alike),
            _ => is_alike(key),
        };
        let part = |entry: &Entry, shared: bool| -> Map {
            let pairs = entry.settings.pairs().filter(|(key, _)| is_shared(key) == shared);
            pairs.map(|(key, value)| (key, value.clone())).collect()
        };
        // An editor checks `target` by itself, so it takes the required keys from the first entry.
        if is_of_one_kind {
            let needed = ["model", "url", "argv"].into_iter().filter(|key| !is_shared(key));
            let mut shared: Map =
                needed.filter_map(|key| Some((key, first.settings.get(key)?.clone()))).collect();
            part(first, true).pairs().for_each(|(key, value)| shared.set(key, value.clone()));
            suite.set("target", Map::of(first.kind, shared));
        }
        let entry = |entry: &Entry| {
            let own = if is_of_one_kind {
                part(entry, false)
            } else {
                Map::of(entry.kind, entry.settings.clone())
            };
            (entry.name.clone(), own.into())
        };
        if self.entries.len() > 1 {
            suite.set("matrix", self.entries.iter().map(entry).collect::<Map>());
        }
    }
}

/// A chat is its messages in JSON, as promptfoo hands it to a program.
fn as_text(prompt: &Prompt, inputs: &mut Inputs<'_>) -> Result<String, Why> {
    if let Some(text) = prompt.as_text() {
        return inputs.template(text);
    }
    let message = |Message { role, content }: &Message| {
        let role = quoted(role.as_deref().unwrap_or_default());
        Ok(format!(r#"{{"role":{role},"content":{}}}"#, quoted(&inputs.template(content)?)))
    };
    let messages = prompt.messages.iter().map(message).collect::<Result<Vec<_>, Why>>()?;
    Ok(format!("[{}]", messages.join(",")))
}

fn with_messages(mut target: Map, prompt: &Prompt, inputs: &mut Inputs<'_>) -> Result<Map, Why> {
    let message = |it: &Message| {
        Ok((it.role.clone().unwrap_or("user".into()), inputs.template(&it.content)?))
    };
    let mut messages = prompt.messages.iter().map(message).collect::<Result<Vec<_>, Why>>()?;
    let (_, last) = messages
        .pop()
        .filter(|(role, _)| role == "user")
        .ok_or("its prompt does not end with the user's message")?;
    if messages.first().is_some_and(|(role, _)| role == "system") {
        target.set("system", messages.remove(0).1);
    }
    let between =
        messages.into_iter().map(|(role, content)| Map::of("role", role).with("content", content));
    target.set_unless_empty("messages", between.collect::<Vec<_>>());
    Ok(target.with("prompt", last))
}
