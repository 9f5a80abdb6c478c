//! What a target is asked.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use serde::de::DeserializeOwned;

use super::{
    Case, Conversation, Input, Message, ParseError, Service, Speaker, Stubs, ToolCall, ToolError,
    ToolResult, UnknownService,
};
use crate::document::typed;
use crate::text::excerpt;
use crate::threads::locked;

/// One call to a target: a case's id and input, and never what is expected.
///
/// ```
/// let harness = evalgate::harness!().target("answer", |request| {
///     if request.text().contains("port") { "8080" } else { "I do not know." }
/// });
/// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
/// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    pub(crate) id: String,
    pub(crate) input: Input,
    pub(crate) repeat: usize,
    /// The turns before this one, if the case is a turn.
    pub(crate) earlier: Option<Vec<Exchange>>,
    /// The map under a function target's `params`.
    pub(crate) params: Option<Arc<Input>>,
    /// Those of the suite's cassette, at the address of this call.
    pub(crate) services: Vec<Service>,
    /// With these, if only an empty list, a model is given the results of its calls.
    pub(crate) stubs: Option<Stubs>,
    /// What a function has passed to `call_tool`, through this request or a clone of it.
    pub(crate) stubbed_calls: Arc<Mutex<Vec<ToolCall>>>,
}

/// A turn that is over.
#[derive(Debug, Clone)]
pub(crate) struct Exchange {
    pub request: Request,
    pub reply: Vec<Message>,
}

impl Request {
    pub(crate) fn new(case: &Case, repeat: usize) -> Self {
        Self {
            id: case.id.clone(),
            input: case.input.clone(),
            repeat,
            earlier: None,
            params: None,
            services: Vec::new(),
            stubs: case.stubs().cloned(),
            stubbed_calls: Arc::default(),
        }
    }

    /// The case's id.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.id(), "port");
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The input as it was typed. A map or a list of messages comes as JSON.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     assert_eq!(request.text(), "Which port does the server listen on?");
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn text(&self) -> &str {
        self.input.shared_text().as_str()
    }

    /// One field of an input that is a map. A field that holds a list or a map comes as JSON.
    ///
    /// ```
    /// // input: {question: Which port?, language: de}
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     if request.field("language") == Some("de") { "Antwort" } else { "answer" }
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/fields.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn field(&self, name: &str) -> Option<&str> {
        self.input.field(name)
    }

    /// The conversation so far: each earlier turn with the reply that it got in this repeat, and then
    /// the input. An input that is no list of messages is one message from the user.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     let last = request.messages().pop().unwrap();
    ///     assert_eq!((last.role(), last.content()), ("user", request.text()));
    ///     "8080"
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn messages(&self) -> Vec<Message> {
        self.messages_worded(|request| request.text().into())
    }

    /// Gives the conversation so far. `word` makes the user's message from an input that is no list of them.
    pub(crate) fn messages_worded(&self, word: impl Fn(&Self) -> String) -> Vec<Message> {
        let asked = |request: &Self| match request.input.messages() {
            [] => vec![Message::new(Speaker::User, &word(request))],
            given => given.to_vec(),
        };
        let earlier = self.earlier.iter().flatten();
        let earlier = earlier.flat_map(|turn| [asked(&turn.request), turn.reply.clone()].concat());
        earlier.chain(asked(self)).collect()
    }

    pub(crate) fn messages_json(&self) -> String {
        Conversation::new(self.messages()).json.text().into()
    }

    /// The input as a type of your own.
    ///
    /// The type decides what a scalar is: `4711` can be a `u32` or a `String`, whether it was quoted
    /// or not, and a text that holds JSON can be a list or a struct.
    ///
    /// ```
    /// // input: {question: Which port?, language: de}
    /// #[derive(serde::Deserialize)]
    /// struct Query {
    ///     language: String,
    /// }
    ///
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     request.parse().map(|query: Query| if query.language == "de" { "Antwort" } else { "answer" })
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/fields.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, ParseError> {
        typed::read(&self.input.node()).map_err(|why| ParseError::new::<T>("input", why))
    }

    /// One of the target's `params`, as it was typed. A list or a map comes as JSON.
    ///
    /// ```
    /// // target: {function: {name: answer, params: {port: 8080}}}
    /// let harness = evalgate::harness!()
    ///     .target("answer", |request| request.param("port").unwrap_or("80").to_owned());
    /// # let exit = harness.suites("tests/fixtures/docs/params.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn param(&self, name: &str) -> Option<&str> {
        self.params.as_ref()?.field(name)
    }

    /// Where to call one of the services under the suite's `cassette`, and with which key.
    ///
    /// ```
    /// # fn ask(_url: &str, _key: &str, _question: &str) -> String { "8080".into() }
    /// // cassette: {services: [openai]}
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     let openai = request.service("openai")?;
    ///     Ok::<_, evalgate::Error>(ask(openai.url(), openai.key(), request.text()))
    /// });
    /// ```
    pub fn service(&self, name: &str) -> Result<Service, UnknownService> {
        let service = self.services.iter().find(|service| service.name == name);
        service.cloned().ok_or_else(|| UnknownService::new(name, &self.services))
    }

    /// Calls a tool that the suite stubs, with its arguments in JSON: a text, or a `serde_json::Value`.
    /// Gives the stub's `result`, as JSON unless it is a text. The reply gets the call and its result.
    ///
    /// ```
    /// // stubs: [{name: find_order, arguments: {id: 4711}, result: shipped}]
    /// let harness = evalgate::harness!().target("agent", |request| {
    ///     let status = request.call_tool("find_order", serde_json::json!({"id": 4711}))?;
    ///     Ok::<_, evalgate::Error>(format!("Your order has {status}."))
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/stubs.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn call_tool(
        &self,
        name: impl Into<String>,
        arguments: impl Display,
    ) -> Result<String, ToolError> {
        let call = ToolCall::new(name.into(), arguments.to_string());
        let (result, shown) = (self.result_of(&call), excerpt(&call.to_string(), 200));
        locked(&self.stubbed_calls).push(ToolCall { result: Some(result.clone()), ..call });
        let whole = match &result {
            ToolResult::Value(text) => return Ok(text.clone()),
            ToolResult::Error(why) => format!("`{shown}` failed: {why}"),
            ToolResult::NoStub => format!("no stub matches `{shown}`; add one under `stubs`"),
        };
        Err(ToolError { message: result.text().into(), whole })
    }

    /// What the first stub that matches gives for the call.
    pub(crate) fn result_of(&self, call: &ToolCall) -> ToolResult {
        self.stubs.as_ref().map_or(ToolResult::NoStub, |stubs| stubs.result_of(call))
    }

    /// Which of the case's `repeats` this is, from 0: a seed for a system that samples.
    ///
    /// ```
    /// let harness = evalgate::harness!().target("answer", |request| {
    ///     let samples = ["8080", "port 8080", "It is 8080."];
    ///     samples[request.repeat() % samples.len()]
    /// });
    /// # let exit = harness.suites("tests/fixtures/docs/target.yaml").run();
    /// # assert_eq!(exit, std::process::ExitCode::SUCCESS);
    /// ```
    pub fn repeat(&self) -> usize {
        self.repeat
    }
}
