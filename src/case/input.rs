//! What a case asks.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Conversation, Digest, KeyOrder, Message, SharedText, share};
use crate::document::{Entry, Node, Value, json};
use crate::error::{Place, Problems};
use crate::setting::{Schema, Setting, schema};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Input {
    Text(SharedText),
    Map(Box<Fields>),
    Messages(Box<Conversation>),
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fields {
    json: SharedText,
    /// The fields are sorted by name. A list or map stands as its JSON.
    texts: Vec<(String, Arc<str>)>,
}

impl Input {
    /// The text, or the JSON of a map or of messages.
    pub fn text(&self) -> Cow<'_, str> {
        self.shared_text().text()
    }

    pub fn shared_text(&self) -> &SharedText {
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

    /// The text that reports show.
    pub fn into_text(self) -> SharedText {
        match self {
            Self::Text(text) => text,
            Self::Map(fields) => fields.json,
            Self::Messages(conversation) => conversation.transcript(),
        }
    }

    pub fn is_written_as(&self, node: &Node) -> bool {
        match self {
            Self::Text(text) => node.as_str() == Some(text.as_str()),
            _ => Self::read(node).as_ref() == Ok(self),
        }
    }

    pub fn json(&self) -> String {
        match self {
            Self::Text(text) => json::quoted(text.as_str()),
            _ => self.text().into(),
        }
    }

    /// Makes it a tree again. A map and a list of messages are kept as JSON that was written from one.
    pub fn node(&self) -> Node {
        let (text, place) = (self.text(), Place::file(""));
        let parsed = (!matches!(self, Self::Text(_))).then(|| json::parse(&text, &place).ok());
        parsed.flatten().unwrap_or_else(|| Node::text(text, place))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let Self::Map(fields) = self else { return None };
        fields.texts.iter().find(|(key, _)| key == name).map(|(_, text)| &**text)
    }

    /// The first few words, each followed by `-`, to make a derived id readable. ASCII only, since
    /// what else counts as a letter changes with the compiler's Unicode tables.
    pub fn slug(&self) -> String {
        const LONGEST: usize = 32;
        let text = match self {
            Self::Text(text) => text.as_str(),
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
                digest.add("input").add(text.as_str());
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
            Value::Scalar(text, _) => Ok(Self::Text(text.into())),
            Value::Map(entries) => {
                let (mut texts, mut json) = (Vec::new(), vec!["{".to_owned()]);
                for Entry { key, node, .. } in entries {
                    let (comma, value) =
                        (if texts.is_empty() { "" } else { "," }, json::write(node));
                    texts.push((key.clone(), share(node.as_str().unwrap_or(&value))));
                    json.extend([format!("{comma}{}:", json::quoted(key)), value]);
                }
                texts.sort();
                json.push("}".into());
                Ok(Self::Map(Box::new(Fields { json: SharedText::join(json), texts })))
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
