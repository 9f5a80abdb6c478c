//! Text and JSON with `{{input}}`, `{{input.field}}` and `{{id}}` in them.
//!
//! A template is split once, at load, so nothing that is filled in is ever read as a placeholder.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;

use super::Secrets;
use crate::case::{Input, Request};
use crate::document::{Node, Scalar, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Schema, Setting, schema};

/// Other text in braces, such as JSON in a prompt, is left as it is.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\{\{ *(input\.[^{}]*[^{} ]|[A-Za-z_][0-9A-Za-z_.]*) *\}\}|\$\{([A-Za-z_][0-9A-Za-z_]*)\}",
    )
    .expect("the pattern is valid")
});

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Placeholder {
    Id,
    Input,
    Field(String),
}

impl Placeholder {
    fn parse(name: &str, place: &Place) -> Result<Self, Problem> {
        match (name, name.strip_prefix("input.")) {
            ("id", _) => Ok(Self::Id),
            ("input", _) => Ok(Self::Input),
            (_, Some(field)) => Ok(Self::Field(field.into())),
            _ => Err(Problem::at(place, format!("unknown placeholder `{{{{{name}}}}}`")).help(
                "use `{{input}}`, `{{input.field}}` or `{{id}}`: a target sees nothing else of a case",
            )),
        }
    }

    fn text<'a>(&self, request: &'a Request) -> &'a str {
        match self {
            Self::Id => request.id(),
            Self::Input => request.text(),
            // Cases without the field are turned away at load.
            Self::Field(name) => request.field(name).unwrap_or_default(),
        }
    }

    /// The value with its own type: a list stays a list.
    fn json(&self, request: &Request) -> String {
        let typed = match (self, &request.input) {
            (Self::Input, input) => Some(input.json()),
            (Self::Field(name), Input::Map(_)) => json::parse(request.text(), &Place::file(""))
                .ok()
                .and_then(|input| input.get(name).map(json::write)),
            _ => None,
        };
        typed.unwrap_or_else(|| json::quoted(self.text(request)))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(String),
    Placeholder(Placeholder),
    /// `${NAME}`, which is plain text but in a URL or a header.
    Variable(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Template {
    /// As typed.
    pub source: String,
    pub place: Place,
    pub(super) pieces: Vec<Piece>,
}

impl Template {
    pub fn parse(source: &str, place: &Place) -> Result<Self, Problem> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for mark in MARK.captures_iter(source) {
            let (whole, [name]) = mark.extract();
            let start = mark.get(0).map_or(done, |found| found.start());
            pieces.push(Piece::Text(source[done..start].into()));
            pieces.push(if whole.starts_with('$') {
                Piece::Variable(name.into())
            } else {
                Piece::Placeholder(Placeholder::parse(name, place)?)
            });
            done = start + whole.len();
        }
        pieces.push(Piece::Text(source[done..].into()));
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self { source: source.into(), place: place.clone(), pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Placeholder(placeholder) => Some(placeholder),
            _ => None,
        })
    }

    /// Reads each `${NAME}`. `spell` gets its value, and the text before it.
    pub(super) fn with_variables(
        &self,
        secrets: &mut Secrets,
        spell: fn(String, &str) -> String,
    ) -> Result<Self, Problem> {
        let mut resolved = self.clone();
        let mut before = String::new();
        for piece in &mut resolved.pieces {
            if let Piece::Variable(name) = piece {
                *piece = Piece::Text(spell(secrets.read(name, &self.place)?, &before));
            }
            if let Piece::Text(text) = piece {
                before += text;
            }
        }
        Ok(resolved)
    }

    pub fn fill(&self, request: &Request) -> String {
        self.fill_with(|placeholder| placeholder.text(request).into())
    }

    pub(super) fn fill_url(&self, request: &Request) -> String {
        self.fill_with(|placeholder| percent_encoded(placeholder.text(request)).into())
    }

    pub(super) fn fill_with<'a>(&self, value: impl Fn(&Placeholder) -> Cow<'a, str>) -> String {
        let mut filled = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => filled += text,
                Piece::Placeholder(placeholder) => filled += &value(placeholder),
                Piece::Variable(name) => filled.extend(["${", name, "}"]),
            }
        }
        filled
    }
}

impl Setting for Template {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self::parse(&String::read(node)?, &node.place)?)
    }

    fn schema() -> Schema {
        String::schema()
    }
}

/// JSON whose strings are templates. A string that is one placeholder alone gives way to its value.
#[derive(Debug, Clone)]
pub(crate) struct JsonTemplate {
    /// As typed, in JSON.
    pub source: String,
    parts: Vec<JsonPart>,
}

#[derive(Debug, Clone)]
enum JsonPart {
    Syntax(String),
    String(Template),
}

impl JsonTemplate {
    fn add(&mut self, node: &Node) -> Result<(), Problem> {
        let comma = |index: usize| if index == 0 { "" } else { "," };
        match &node.value {
            Value::Scalar(text, Scalar::Text) => {
                self.parts.push(JsonPart::String(Template::parse(text, &node.place)?));
            }
            Value::List(items) => {
                self.syntax("[");
                for (index, item) in items.iter().enumerate() {
                    self.syntax(comma(index));
                    self.add(item)?;
                }
                self.syntax("]");
            }
            Value::Map(entries) => {
                self.syntax("{");
                for (index, entry) in entries.iter().enumerate() {
                    self.syntax(&format!("{}{}:", comma(index), json::quoted(&entry.key)));
                    self.add(&entry.node)?;
                }
                self.syntax("}");
            }
            _ => self.syntax(&json::write(node)),
        }
        Ok(())
    }

    fn syntax(&mut self, more: &str) {
        match self.parts.last_mut() {
            Some(JsonPart::Syntax(syntax)) => *syntax += more,
            _ => self.parts.push(JsonPart::Syntax(more.into())),
        }
    }

    pub fn templates(&self) -> impl Iterator<Item = &Template> {
        self.parts.iter().filter_map(|part| match part {
            JsonPart::String(template) => Some(template),
            JsonPart::Syntax(_) => None,
        })
    }

    pub fn fill(&self, request: &Request) -> String {
        let mut filled = String::new();
        for part in &self.parts {
            match part {
                JsonPart::Syntax(syntax) => filled += syntax,
                JsonPart::String(template) => match &template.pieces[..] {
                    [Piece::Placeholder(alone)] => filled += &alone.json(request),
                    _ => filled += &json::quoted(&template.fill(request)),
                },
            }
        }
        filled
    }
}

impl Setting for JsonTemplate {
    fn read(node: &Node) -> Result<Self, Problems> {
        let mut template = Self { source: json::write(node), parts: Vec::new() };
        match node.as_str().map(str::trim) {
            // JSON in a string would be sent as one string, which is never what was meant.
            Some(text) if text.starts_with(['{', '[']) && !text.starts_with("{{") => {
                let help =
                    r#"write it without the outer quotes: `body: {"question": "{{input}}"}`"#;
                return Err(node.mismatch("a map or a list").help(help).into());
            }
            _ => template.add(node)?,
        }
        Ok(template)
    }

    fn schema() -> Schema {
        schema!({})
    }
}

/// `text` as a value in any part of a URL (RFC 3986, section 2).
pub(super) fn percent_encoded(text: &str) -> String {
    // `.` and `..` are syntax in a path.
    let unreserved: &[u8] = if matches!(text, "." | "..") { b"" } else { b"-._~" };
    percent_encoded_but(text, |byte| byte.is_ascii_alphanumeric() || unreserved.contains(&byte))
}

pub(super) fn percent_encoded_but(text: &str, keep: impl Fn(u8) -> bool) -> String {
    let mut encoded = String::with_capacity(text.len());
    for byte in text.bytes() {
        if keep(byte) {
            encoded.push(byte.into());
        } else {
            let _ = write!(encoded, "%{byte:02X}");
        }
    }
    encoded
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::metric::testing::node;

    fn body(template: &str, input: Input) -> serde_json::Value {
        let request = Request { id: "q1".into(), input, repeat: 0 };
        serde_json::from_str(&JsonTemplate::read(&node(template)).unwrap().fill(&request)).unwrap()
    }

    #[test]
    fn any_text_arrives_unchanged() {
        let bits = ["\"", "\\", "\n", "{{id}}", "${HOME}", "}}", "\0", "é", "\u{2028}", "a", " "];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..200 {
            let text: String =
                (0..random.usize(..8)).map(|_| random.choice(bits).unwrap()).collect();
            assert_eq!(
                body(
                    "{a: '{{input}}', b: [1, '{{ id }}: {{input}}', {}]}",
                    Input::Text(text.clone())
                ),
                json!({"a": text, "b": [1, format!("q1: {text}"), {}]})
            );
        }
    }

    #[test]
    fn a_placeholder_alone_keeps_the_type_of_its_value() {
        let input = Input::read(&node("{k: 3, the list: [a]}")).unwrap();
        assert_eq!(
            body("['{{input}}', '{{input.k}}', '{{input.the list}}', 'top {{input.k}}']", input),
            json!([{"k": 3, "the list": ["a"]}, 3, ["a"], "top 3"])
        );
    }

    #[test]
    fn json_and_variables_in_a_prompt_are_left_alone() {
        let prompt = r#"{{"a": {"b": 1}}} ${HOME} {{{id}}}"#;
        let filled = body(&format!("['{prompt}']"), Input::Text(String::new()));
        assert_eq!(filled[0], r#"{{"a": {"b": 1}}} ${HOME} {q1}"#);
    }
}
