//! A passage that a target retrieved.

use std::collections::BTreeMap;

use super::Texts;
use crate::document::{Node, Value};
use crate::error::Problems;
use crate::setting::{Schema, Setting, schema};

/// A retrieved passage. Ranking metrics need its id, and `answer_in_context` its text.
///
/// ```
/// use evalgate::Context;
///
/// let hits = [Context::new("network", "Port 8080."), Context::from("A passage without an id.")];
/// let reply = evalgate::Reply::default().with_contexts(hits);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    pub(crate) id: Option<String>,
    pub(crate) text: Option<String>,
}

impl Context {
    /// A passage with its document's id.
    ///
    /// ```
    /// let context = evalgate::Context::new("network", "Port 8080.");
    /// assert_eq!((context.id(), context.text()), (Some("network"), Some("Port 8080.")));
    /// ```
    pub fn new(id: impl Into<String>, text: impl Into<String>) -> Self {
        Self { id: Some(id.into()), text: Some(text.into()) }
    }

    /// A document that is known by its id alone.
    ///
    /// ```
    /// assert_eq!(evalgate::Context::from_id("network").text(), None);
    /// ```
    pub fn from_id(id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), text: None }
    }

    /// The document's id, if it was given.
    ///
    /// ```
    /// assert_eq!(evalgate::Context::from("Port 8080.").id(), None);
    /// ```
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// The passage, if it was given.
    ///
    /// ```
    /// assert_eq!(evalgate::Context::from("Port 8080.").text(), Some("Port 8080."));
    /// ```
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }
}

impl From<String> for Context {
    fn from(text: String) -> Self {
        Self { id: None, text: Some(text) }
    }
}

impl From<&str> for Context {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Other keys are passed over, as retrievers add scores and titles to their hits.
impl Setting for Context {
    fn read(node: &Node) -> Result<Self, Problems> {
        let key = |name| {
            node.get(name).filter(|node| node.value != Value::Null).map(String::read).transpose()
        };
        match (node.as_str(), key("id")?, key("text")?) {
            (Some(text), ..) => Ok(text.into()),
            (None, None, None) => Err(node
                .mismatch("a text, or a map with `id` or `text`, as a context")
                .help("name its keys `id` and `text`")
                .into()),
            (None, id, text) => Ok(Self { id, text }),
        }
    }

    fn schema() -> Schema {
        let keys = BTreeMap::from([("id", String::schema()), ("text", String::schema())]);
        schema!({"anyOf": [
            String::schema(),
            {"type": "object", "properties": keys, "anyOf": [{"required": ["id"]}, {"required": ["text"]}]},
        ]})
    }
}

impl Texts for Context {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        self.id.each_text(visit);
        self.text.each_text(visit);
    }
}

/// Contexts on disk, as pairs of id and text.
pub(super) mod stored {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Context;

    pub fn serialize<S: Serializer>(contexts: &[Context], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(contexts.iter().map(|context| (&context.id, &context.text)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Context>, D::Error> {
        Ok(Vec::deserialize(from)?.into_iter().map(|(id, text)| Context { id, text }).collect())
    }
}
