//! One client for models, which speaks chat completions, OpenAI's responses and Anthropic's messages.

mod api;
mod completion;
mod messages;
mod params;
mod tools;

pub(crate) use api::Api;
pub(crate) use tools::calls_to_answer;

use self::params::Params;
use super::http::{Connection, Headers, Method, Service, Url, written_target};
use super::template::Template;
use super::{CallError, Secrets};
use crate::case::{Message, Step};
use crate::document::{Node, json};
use crate::error::{Problem, Problems};
use crate::setting::{Key, Located, Schema, Setting, check_keys, schema, section};

/// The model of OpenAI's that `init` and `import` write where the user has chosen none.
#[cfg(feature = "cli")]
pub(crate) const DEFAULT_MODEL: &str = "gpt-6-luna";
const ANTHROPIC_VERSION: &str = "2023-06-01";

section! {
    /// A model and where it is served.
    #[derive(Debug, Clone)]
    pub(crate) struct Endpoint {
        /// The URL before `/chat/completions`, `/responses` or `/v1/messages`; OpenAI's or Anthropic's if left out.
        base_url: Option<Url>,
        /// The model's name at that server.
        model: Located<String>,
        /// The environment variable that holds the key. If left out, `OPENAI_API_KEY` at OpenAI, `ANTHROPIC_API_KEY` at Anthropic, and no key elsewhere.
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
            for entry in node.entries().iter().filter(|it| params::COMMON.contains(&&*it.key)) {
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
    pub fn validate(self, api: Api) -> Result<Model, Problems> {
        self.params.check(api)?;
        let vendor = api.vendor();
        let (base, place) = match &self.base_url {
            Some(Url(base)) => (base.source.clone(), &base.place),
            None => (format!("{}v1", vendor.origin), &self.model.place),
        };
        let url = Url::new(Template::parse(&api.url(&base), place)?)?;
        let mut headers = self.headers;
        let (key_header, before_key) = vendor.key_header;
        let has = |header: &str| headers.0.iter().any(|(name, _)| name == header);
        // The vendor's variable goes to another server only if `api_key_env` names it.
        let key = match &self.api_key_env {
            Some(VariableName(name)) if has(key_header) => {
                let message =
                    format!("`api_key_env` and the `{key_header}` header both give a key");
                return Err(Problem::at(&name.place, message).help("keep one of them").into());
            }
            Some(VariableName(name)) => Some((name.value.as_str(), &name.place)),
            None if has(key_header) || has("authorization") => None,
            None => base.starts_with(vendor.origin).then_some((vendor.key_env, place)),
        };
        if api == Api::Anthropic && !has("anthropic-version") {
            headers
                .0
                .push(("anthropic-version".into(), Template::parse(ANTHROPIC_VERSION, place)?));
        }
        if let Some((name, place)) = key {
            let value = Template::parse(&format!("{before_key}${{{name}}}"), place)?;
            headers.0.push((key_header.into(), value));
        }
        let service = Service { method: Method::Post, url, headers };
        if let Some(template) = service.templates().find(|t| t.placeholders().next().is_some()) {
            return Err(Problem::at(&template.place, "placeholders are not filled here")
                .help("put them in `prompt` or `system`, or use an `http` target")
                .into());
        }
        Ok(Model { api, service, name: json::quoted(&self.model.value), params: self.params })
    }
}

/// An endpoint whose settings are valid.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    pub api: Api,
    service: Service,
    /// In JSON.
    name: String,
    params: Params,
}

impl Model {
    /// Everything but the messages that affects a completion, for cache keys.
    pub fn identity(&self) -> String {
        format!("{} {{{}}}", self.service.identity(), self.fields(&[]))
    }

    /// The request's JSON members, except those with the messages.
    fn fields(&self, added: &[(&str, String)]) -> String {
        format!(r#""model":{}{}"#, self.name, self.params.members(self.api, added))
    }

    /// Whether its `params` choose the form of the reply.
    pub fn sets_format(&self) -> bool {
        self.params.set_format(self.api)
    }

    /// The path and the query of its URL, as the suite writes them.
    pub fn written_target(&self) -> String {
        written_target(&self.service.url.0.source)
    }

    /// `added` are fields of the request beside the user's `params`: names, and values in JSON.
    pub fn question(&self, messages: &[Message], added: &[(&str, String)]) -> Question {
        Question {
            body: format!("{{{},{}}}", self.fields(added), messages::members(self.api, messages)),
            api: self.api,
            has_tools: added.iter().any(|(name, _)| *name == "tools"),
            messages: messages.len(),
            max_output_tokens: self.params.max_output_tokens(),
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
                    || !body.contains(&json::quoted(question.api.reply_key())) =>
            {
                Err(error)
            }
            step => Ok(Answer { body, step }),
        }
    }
}

/// A request for a completion.
pub(crate) struct Question {
    pub body: String,
    api: Api,
    /// A call to a tool is then an answer by itself.
    has_tools: bool,
    /// How many it holds.
    messages: usize,
    max_output_tokens: Option<u64>,
}

/// A response that the model itself gave.
pub(crate) struct Answer {
    pub body: String,
    /// An error if the model gave nothing to score, as when a filter stopped it.
    pub step: Result<Step, CallError>,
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

#[cfg(all(test, feature = "http"))]
mod tests {
    use super::*;
    use crate::metric::testing::node;

    fn identity(api: Api, settings: &str) -> String {
        Endpoint::read(&node(settings)).unwrap().validate(api).unwrap().identity()
    }

    #[test]
    fn a_vendors_key_is_the_default_at_that_vendor_alone() {
        for (api, key, other) in [
            (Api::Chat, "Bearer ${OPENAI_API_KEY}", Api::Anthropic),
            (Api::Responses, "Bearer ${OPENAI_API_KEY}", Api::Anthropic),
            (Api::Anthropic, r#""x-api-key","${ANTHROPIC_API_KEY}""#, Api::Chat),
        ] {
            assert!(identity(api, "{model: m}").contains(key));
            let lookalike = format!("{}.example/", api.vendor().origin.trim_end_matches('/'));
            for base in ["http://localhost:8000/v1", &lookalike, other.vendor().origin] {
                assert!(
                    !identity(api, &format!("{{model: m, base_url: '{base}'}}")).contains("KEY")
                );
            }
        }
    }
}
