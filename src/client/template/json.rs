//! The body of a request, with placeholders in its strings.

use super::{Piece, Placeholder, Template};
use crate::case::{Input, Request};
use crate::document::{Node, Scalar, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};

/// JSON whose strings are templates. A string that is only a placeholder becomes its value.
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

impl Placeholder {
    /// The value with its own type: a list stays a list.
    fn json(&self, request: &Request) -> String {
        let typed = match (self, &request.input) {
            (Self::Input, input) => Some(input.json()),
            (Self::Messages, _) => Some(request.messages_json()),
            (Self::Field(name), Input::Map(_)) => {
                json::node_of(request.text()).and_then(|input| input.get(name).map(json::write))
            }
            _ => None,
        };
        typed.unwrap_or_else(|| json::quoted(&self.text(request)))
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::metric::testing::node;

    fn body(template: &str, input: Input) -> serde_json::Value {
        let request = Request {
            id: "q1".into(),
            input,
            repeat: 0,
            earlier: None,
            params: None,
            services: Vec::new(),
            stubs: None,
            stubbed_calls: Default::default(),
        };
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
                    Input::Text((&text).into())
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
    fn doubled_braces_stand_for_a_placeholder_as_text() {
        let template = "['{{{{name}}}}', '{{{{ input }}}}={{input}}', '{{{{{id}}}}}', '{{{{1}}}}']";
        assert_eq!(
            body(template, Input::Text("q".into())),
            json!(["{{name}}", "{{ input }}=q", "{{{id}}}", "{{{{1}}}}"])
        );
    }

    #[test]
    fn json_and_variables_in_a_prompt_are_left_alone() {
        let prompt = r#"{{"a": {"b": 1}}} ${HOME} {{{id}}}"#;
        let filled = body(&format!("['{prompt}']"), Input::Text("".into()));
        assert_eq!(filled[0], r#"{{"a": {"b": 1}}} ${HOME} {q1}"#);
    }
}
