//! The headers that a suite adds to its requests.

use crate::client::template::Template;
use crate::document::{Node, Value};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema};

/// Sorted by name, in lower case.
#[derive(Debug, Clone, Default)]
pub(crate) struct Headers(pub Vec<(String, Template)>);

impl Setting for Headers {
    fn read(node: &Node) -> Result<Self, Problems> {
        if !matches!(node.value, Value::Map(_)) {
            let help = r#"write it like `{Authorization: "Bearer ${API_KEY}"}`"#;
            // `mismatch` is not used, as it would repeat a key that was typed in.
            return Err(Problem::at(&node.place, "expected a map of headers").help(help).into());
        }
        let mut problems = Problems::default();
        let mut headers = Vec::new();
        for entry in node.entries() {
            // RFC 9110, section 5.6.2.
            let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
            if entry.key.is_empty() || !entry.key.chars().all(is_token) {
                let message = format!("`{}` cannot be the name of a header", entry.key);
                problems
                    .push(Problem::at(&entry.place, message).help("use letters, digits and `-`"));
            }
            let value = problems.keep(Template::read(&entry.node));
            headers.extend(value.map(|value| (entry.key.to_lowercase(), value)));
        }
        headers.sort_by(|a, b| a.0.cmp(&b.0));
        problems.or(Self(headers))
    }

    fn schema() -> Schema {
        schema!({"type": "object", "additionalProperties": String::schema()})
    }
}
