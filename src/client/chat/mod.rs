//! Chat completions, as OpenAI defines them and vLLM, Ollama and llama.cpp serve them.

mod completion;

pub(crate) use completion::Completion;

use super::http::{Connection, Headers, Method, Service, Url, written_target};
use super::template::Template;
use super::{CallError, Secrets};
use crate::case::{Message, Speaker};
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Key, Located, Schema, Setting, check_keys, schema, section};

pub(crate) const OPENAI: &str = "https://api.openai.com/";
/// The model of OpenAI's that `init` and `import` write where the user has chosen none.
#[cfg(feature = "cli")]
pub(crate) const DEFAULT_MODEL: &str = "gpt-6-luna";
/// Fields of a request that people write beside `model`.
const COMMON_PARAMS: &[&str] = &[
    "temperature",
    "top_p",
    "top_k",
    "max_tokens",
    "max_completion_tokens",
    "seed",
    "stop",
    "frequency_penalty",
    "presence_penalty",
    "reasoning_effort",
    "response_format",
    "tool_choice",
];

section! {
    /// A model and where it is served.
    #[derive(Debug, Clone)]
    pub(crate) struct Endpoint {
        /// The URL before `/chat/completions`; OpenAI's if left out.
        base_url: Option<Url>,
        /// The model's name at that server.
        model: Located<String>,
        /// The environment variable that holds the key. If left out, `OPENAI_API_KEY` at OpenAI, and no key elsewhere.
        api_key_env: Option<VariableName>,
        /// More headers. `${NAME}` reads the environment.
        headers: Headers = Headers::default(),
        /// More fields of the request, such as `temperature`.
        params: Params = Params::default(),
    }
}

impl Endpoint {
    /// Like [`check_keys`], but a field of the request is told to move into `params`.
    pub fn check_keys(node: &Node, sections: &[&[Key]]) -> Result<(), Problems> {
        check_keys(node, sections).map_err(|mut problems| {
            for entry in node.entries().iter().filter(|it| COMMON_PARAMS.contains(&&*it.key)) {
                let help = format!("move it into `params`, as in `params: {{{}: …}}`", entry.key);
                let is_of_key = |it: &&mut Problem| it.place.as_ref() == Some(&entry.place);
                if let Some(problem) = problems.kept.iter_mut().find(is_of_key) {
                    problem.help = Some(help);
                }
            }
            problems
        })
    }

    /// Checks the settings together. Reads no key and sends nothing.
    pub fn validate(self) -> Result<Model, Problems> {
        let (base, place) = match &self.base_url {
            Some(Url(base)) => (base.source.clone(), &base.place),
            None => (format!("{OPENAI}v1"), &self.model.place),
        };
        // Azure has a query in its base URL.
        let (path, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let path = path.trim_end_matches('/').trim_end_matches("/chat/completions");
        let url = Url::new(Template::parse(&format!("{path}/chat/completions{query}"), place)?)?;
        let mut headers = self.headers;
        let has_own_key = headers.0.iter().any(|(name, _)| name == "authorization");
        // `OPENAI_API_KEY` goes to another server only if `api_key_env` names it.
        let key = match &self.api_key_env {
            Some(VariableName(name)) if has_own_key => {
                let message = "`api_key_env` and the `Authorization` header both give a key";
                return Err(Problem::at(&name.place, message).help("keep one of them").into());
            }
            Some(VariableName(name)) => Some((name.value.as_str(), &name.place)),
            None => (base.starts_with(OPENAI) && !has_own_key).then_some(("OPENAI_API_KEY", place)),
        };
        if let Some((name, place)) = key {
            let value = Template::parse(&format!("Bearer ${{{name}}}"), place)?;
            headers.0.push(("authorization".into(), value));
        }
        let service = Service { method: Method::Post, url, headers };
        if let Some(template) = service.templates().find(|t| t.placeholders().next().is_some()) {
            return Err(Problem::at(&template.place, "placeholders are not filled here")
                .help("put them in `prompt` or `system`, or use an `http` target")
                .into());
        }
        let fields = format!("\"model\":{}{}", json::quoted(&self.model.value), self.params.0);
        Ok(Model { service, fields })
    }
}

/// An endpoint whose settings are valid.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    service: Service,
    /// The request's JSON members, except `messages`.
    fields: String,
}

impl Model {
    /// Everything but the messages that affects a completion, for cache keys.
    pub fn identity(&self) -> String {
        format!("{} {{{}}}", self.service.identity(), self.fields)
    }

    /// The path and the query of its URL, as the suite writes them.
    pub fn written_target(&self) -> String {
        written_target(&self.service.url.0.source)
    }

    /// Each of `messages` is in JSON. `added` are fields of the request beside the user's `params`: names, and values in JSON.
    pub fn question(&self, messages: &[String], added: &[(&str, String)]) -> Question {
        let messages = messages.join(",");
        let has_tools = added.iter().any(|(name, _)| *name == "tools");
        let added: String = added.iter().map(|(name, value)| member(name, value)).collect();
        Question {
            body: format!(r#"{{{}{added},"messages":[{messages}]}}"#, self.fields),
            has_tools,
        }
    }

    /// Reads the key. `timeout` is for each attempt.
    pub fn connect(&self, limits: super::CallLimits) -> Result<Chat, Problems> {
        Ok(Chat { connection: self.service.connect(limits)? })
    }
}

/// A model that many threads can ask at once.
pub(crate) struct Chat {
    connection: Connection,
}

impl Chat {
    pub fn secrets(&self) -> &Secrets {
        &self.connection.secrets
    }

    /// One attempt, for a [`Retrier`](super::Retrier) to repeat. Secrets are hidden in an error.
    pub fn ask(&self, question: &Question) -> Result<Answer, CallError> {
        let body = self.connection.send(None, Some(&question.body))?;
        match question.read(&body, self.secrets()) {
            Err(error)
                if error.is_temporary()
                    || error.refusal.is_some()
                    || !body.contains("\"choices\"") =>
            {
                Err(error)
            }
            completion => Ok(Answer { body, completion }),
        }
    }
}

/// A request for a completion.
pub(crate) struct Question {
    pub body: String,
    has_tools: bool,
}

impl Question {
    pub fn read(&self, response: &str, secrets: &Secrets) -> Result<Completion, CallError> {
        Completion::read(response, secrets, self.has_tools)
    }
}

/// A response that the model itself gave.
pub(crate) struct Answer {
    pub body: String,
    /// An error if the model gave nothing to score, as when a filter stopped it.
    pub completion: Result<Completion, CallError>,
}

/// One message of a request, in JSON.
pub(crate) fn message(role: Speaker, content: &str) -> String {
    Message::new(role, content).json().into()
}

/// A member of a JSON object that is not its first.
fn member(name: &str, value: &str) -> String {
    format!(",{}:{value}", json::quoted(name))
}

#[derive(Debug, Clone)]
pub(crate) struct VariableName(pub Located<String>);

impl Setting for VariableName {
    fn read(node: &Node) -> Result<Self, Problems> {
        let name = Located::<String>::read(node)?;
        let starts_well = name.value.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        if starts_well && name.value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Ok(Self(name));
        }
        // The value may be the key itself, so neither it nor its line is shown.
        let message = format!(
            "the value on line {} is not the name of an environment variable",
            node.place.line
        );
        let help =
            "write the name alone, like `OPENAI_API_KEY`: no `${…}`, and never the key itself";
        Err(Problem::at(&node.place.at(0, 0), message).help(help).into())
    }

    fn schema() -> Schema {
        schema!({"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"})
    }
}

/// JSON members, sorted by name, each after a comma.
#[derive(Debug, Clone, Default)]
pub(crate) struct Params(String);

impl Setting for Params {
    fn read(node: &Node) -> Result<Self, Problems> {
        if !matches!(node.value, Value::Map(_)) {
            return Err(node.mismatch("a map").help("write it like `{temperature: 0}`").into());
        }
        let mut members = Vec::new();
        for entry in node.entries() {
            let value = json::write(&entry.node);
            let help = match (entry.key.as_str(), value.as_str()) {
                ("model", _) => "move it up, beside `params`",
                ("messages", _) => "use `system`, `messages` and `prompt`, beside `params`",
                ("stream", "true") => "remove it: replies are read whole",
                ("n", value) if value != "1" => "use `repeats` under `run`",
                _ => {
                    members.push(member(&entry.key, &value));
                    continue;
                }
            };
            let message = format!("`{}` cannot be set in `params`", entry.key);
            return Err(Problem::at(&entry.place, message).help(help).into());
        }
        members.sort();
        Ok(Self(members.concat()))
    }

    fn schema() -> Schema {
        schema!({"type": "object"})
    }
}

#[cfg(all(test, feature = "http"))]
mod tests {
    use super::*;
    use crate::metric::testing::node;

    fn identity(settings: &str) -> String {
        Endpoint::read(&node(settings)).unwrap().validate().unwrap().identity()
    }

    #[test]
    fn openais_key_is_the_default_at_openai_alone() {
        assert!(identity("{model: m}").contains("Bearer ${OPENAI_API_KEY}"));
        for base in ["http://localhost:8000/v1", "https://api.openai.com.example/v1"] {
            assert!(!identity(&format!("{{model: m, base_url: '{base}'}}")).contains("Bearer"));
        }
    }

    #[test]
    fn the_path_is_added_once_and_before_a_query() {
        for base in ["/v1?v=1", "/v1/?v=1", "/v1/chat/completions?v=1"] {
            let identity = identity(&format!("{{model: m, base_url: 'http://localhost{base}'}}"));
            assert!(
                identity.contains("\"http://localhost/v1/chat/completions?v=1\""),
                "{identity}"
            );
        }
    }
}
