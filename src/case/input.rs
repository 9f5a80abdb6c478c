//! What a case asks.

use super::{Conversation, Digest, KeyOrder, Message};
use crate::document::{Node, Value, json};
use crate::error::{Place, Problems};
use crate::setting::{Schema, Setting, schema};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Input {
    Text(String),
    Map(Box<Fields>),
    Messages(Box<Conversation>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fields {
    json: String,
    /// Sorted by name. A list or map stands as its JSON.
    texts: Vec<(String, String)>,
}

impl Input {
    /// The text, or the JSON of a map or of messages.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Map(fields) => &fields.json,
            Self::Messages(conversation) => &conversation.json,
        }
    }

    /// Empty unless the input is a list of messages.
    pub fn messages(&self) -> &[Message] {
        match self {
            Self::Messages(conversation) => &conversation.messages,
            _ => &[],
        }
    }

    /// The assistant's message that it was written with, and that no target is sent.
    pub fn answer(&self) -> Option<&Message> {
        if let Self::Messages(conversation) = self { conversation.answer.as_ref() } else { None }
    }

    /// As reports show it.
    pub fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Map(fields) => fields.json,
            Self::Messages(conversation) => conversation.transcript(),
        }
    }

    pub fn is_written_as(&self, node: &Node) -> bool {
        match self {
            Self::Text(text) => node.as_str() == Some(text),
            _ => Self::read(node).as_ref() == Ok(self),
        }
    }

    pub fn json(&self) -> String {
        match self {
            Self::Text(text) => json::quoted(text),
            _ => self.text().into(),
        }
    }

    /// As a tree again. A map and a list of messages are kept as JSON that was written from one.
    pub fn node(&self) -> Node {
        let (text, place) = (self.text(), Place::file(""));
        let parsed = (!matches!(self, Self::Text(_))).then(|| json::parse(text, &place).ok());
        parsed.flatten().unwrap_or_else(|| Node::text(text, place))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let Self::Map(fields) = self else { return None };
        fields.texts.iter().find(|(key, _)| key == name).map(|(_, text)| text.as_str())
    }

    /// The first few words, each followed by `-`, to make a derived id readable. ASCII only, since
    /// what else counts as a letter changes with the compiler's Unicode tables.
    pub fn slug(&self) -> String {
        const LONGEST: usize = 32;
        let text = match self {
            Self::Text(text) => text,
            Self::Map(fields) => fields.texts.first().map_or("", |(_, text)| text),
            Self::Messages(conversation) => conversation.question(),
        };
        let mut slug = String::new();
        for word in
            text.split(|character: char| character.is_ascii() && !character.is_ascii_alphanumeric())
        {
            if slug.len() + word.len() > LONGEST {
                break;
            } else if !word.is_empty() && word.is_ascii() {
                slug.extend([&word.to_ascii_lowercase(), "-"]);
            }
        }
        slug
    }

    pub fn feed(&self, digest: &mut Digest, order: KeyOrder) {
        match self {
            Self::Text(text) => {
                digest.add("input").add(text);
            }
            Self::Messages(conversation) => {
                digest.add("messages").add_nested(&conversation.json_as_written(), order);
            }
            Self::Map(fields) => {
                for (name, text) in &fields.texts {
                    digest.add("field").add(name).add_nested(text, order);
                }
            }
        }
    }
}

impl Setting for Input {
    fn read(node: &Node) -> Result<Self, Problems> {
        match &node.value {
            Value::Scalar(text, _) => Ok(Self::Text(text.clone())),
            Value::Map(entries) => {
                let text =
                    |node: &Node| node.as_str().map_or_else(|| json::write(node), String::from);
                let mut texts: Vec<_> =
                    entries.iter().map(|entry| (entry.key.clone(), text(&entry.node))).collect();
                texts.sort();
                Ok(Self::Map(Box::new(Fields { json: json::write(node), texts })))
            }
            Value::Null => Err(node
                .mismatch("the question")
                .help("give `input` a text, a map or a list of messages")
                .into()),
            Value::List(_) => Ok(Self::Messages(Box::new(Conversation::read(node)?))),
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [{"type": ["string", "number", "boolean", "object"]}, Conversation::schema()]})
    }
}
