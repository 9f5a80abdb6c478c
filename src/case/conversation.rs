//! An input may be a list of chat messages.

use std::borrow::Cow;
use std::sync::Arc;

use super::{SharedText, share};
use crate::document::{Node, Scalar, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, choice, schema};

choice! {
    pub(crate) enum Speaker {
        System = "system",
        Developer = "developer",
        User = "user",
        Assistant = "assistant",
        Tool = "tool",
    }
}

/// One message of a conversation.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     for message in request.messages() {
///         println!("{}: {}", message.role(), message.content());
///     }
///     "8080"
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Message {
    pub(crate) role: Speaker,
    /// Content that is not text stands as its JSON.
    #[serde(with = "super::shared")]
    pub(crate) content: Arc<str>,
    /// This is the whole message, with any other keys that it has, sorted.
    #[serde(with = "super::shared")]
    pub(crate) json: Arc<str>,
}

impl Message {
    pub(crate) fn new(role: Speaker, content: &str) -> Self {
        let json = format!(r#"{{"role":"{role}","content":{}}}"#, json::quoted(content));
        Self { role, content: content.into(), json: json.into() }
    }

    /// One that is only passed on, so its text is not held a second time.
    pub(crate) fn of_json(role: Speaker, json: String) -> Self {
        Self { role, content: "".into(), json: json.into() }
    }

    /// `system`, `developer`, `user`, `assistant` or `tool`.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.messages()[0].role(), "user");
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn role(&self) -> &str {
        self.role.word()
    }

    /// Its text, which is empty if it only calls tools.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.messages()[0].content(), request.text());
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn content(&self) -> &str {
        &self.content
    }

    /// All of it, with any tool calls, to pass on to a chat API.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert!(request.messages()[0].json().starts_with(r#"{"role":"user""#));
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn json(&self) -> &str {
        &self.json
    }
}

impl Setting for Message {
    fn read(node: &Node) -> Result<Self, Problems> {
        let refuse =
            |problem: Problem| problem.help("write it like `{role: user, content: Hello}`");
        let role =
            node.get("role").ok_or_else(|| refuse(node.mismatch("a message with a `role`")))?;
        let mut message = node.clone();
        message.sort_keys();
        let content =
            match message.get_mut("content").filter(|content| content.value != Value::Null) {
                Some(Node { value: Value::Scalar(text, kind), .. }) => {
                    // An API takes no number or boolean here.
                    *kind = Scalar::Text;
                    text.clone()
                }
                Some(parts) => json::write(parts),
                None if node.get("tool_calls").is_some() => String::new(),
                None => Err(refuse(Problem::at(&node.place, "this message has no `content`")))?,
            };
        Ok(Self {
            role: Speaker::read(role)?,
            content: share(&content),
            json: share(&json::write(&message)),
        })
    }

    fn schema() -> Schema {
        schema!({"type": "object", "required": ["role"], "properties": {"role": Speaker::schema(), "content": {}}})
    }
}

/// A conversation has one or more messages.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Conversation {
    /// A target is sent these.
    pub messages: Vec<Message>,
    pub json: SharedText,
    /// This message of the assistant ends an example in a fine-tuning file.
    pub answer: Option<Message>,
}

impl Conversation {
    pub fn new(messages: Vec<Message>) -> Self {
        let each = messages.iter().flat_map(|message| [",", &message.json]).skip(1);
        let json = SharedText::join(["["].into_iter().chain(each).chain(["]"]));
        Self { json, messages, answer: None }
    }

    /// Returns the JSON with its answer. Fingerprints and derived ids are made of this.
    pub fn json_as_written(&self) -> Cow<'_, str> {
        let json = self.json.text();
        match (&self.answer, json.strip_suffix(']')) {
            (Some(answer), Some(start)) => format!("{start},{}]", answer.json).into(),
            _ => json,
        }
    }

    /// Returns what the user said last.
    pub fn question(&self) -> &str {
        let last = self.messages.iter().rfind(|message| message.role == Speaker::User);
        last.or(self.messages.last()).map_or("", |message| &message.content)
    }

    /// Returns a line like `user: Hello` for each message.
    pub fn transcript(&self) -> SharedText {
        let lines = self.messages.iter().flat_map(|it| ["\n", it.role.word(), ": ", &it.content]);
        SharedText::join(lines.skip(1))
    }
}

impl Setting for Conversation {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.items().iter().all(|item| item.get("role").is_none()) {
            return Err(Problem::at(&node.place, "this list holds no messages")
                .help("write each like `{role: user, content: Hello}`, or put the list under a key: `input: {items: […]}`")
                .into());
        }
        let mut messages = Vec::<Message>::read(node)?;
        // DeepSeek and Mistral, and Kimi, mark so the start of an answer that is to be continued.
        let is_marked = |key| node.items().last()?.get(key)?.as_str().filter(|it| *it == "true");
        let is_prefill = ["prefix", "partial"].into_iter().any(|key| is_marked(key).is_some());
        let has_question = messages.iter().any(|message| message.role == Speaker::User);
        let answer =
            messages.pop_if(|it| it.role == Speaker::Assistant && has_question && !is_prefill);
        Ok(Self { answer, ..Self::new(messages) })
    }

    fn schema() -> Schema {
        schema!({"type": "array", "items": Message::schema(), "minItems": 1})
    }
}
