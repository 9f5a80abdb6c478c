//! JSON pointers to the parts of a response.

use crate::document::{Node, Value};
use crate::error::Problems;
use crate::setting::{Schema, Setting, schema};

/// RFC 6901, with `*` for each item of a list.
#[derive(Clone)]
pub(super) struct Pointer(pub String);

impl Setting for Pointer {
    fn read(node: &Node) -> Result<Self, Problems> {
        let text = String::read(node)?;
        if text.is_empty() || text.starts_with('/') {
            return Ok(Self(text));
        }
        let steps = text.split(['$', '.', '[', ']', '/']).filter(|step| !step.is_empty());
        let meant: String = steps.flat_map(|step| ["/", step]).collect();
        Err(node.mismatch("a JSON pointer").help(format!("write \"{meant}\"")).into())
    }

    fn schema() -> Schema {
        schema!({"type": "string", "pattern": "^(/|$)"})
    }
}

pub(super) fn follow(node: &Node, pointer: &str) -> Option<Node> {
    let Some(pointer) = pointer.strip_prefix('/') else { return Some(node.clone()) };
    let (step, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
    match &node.value {
        Value::List(items) if step == "*" => {
            let found = items.iter().map(|item| follow(item, rest)).collect::<Option<_>>()?;
            Some(Node { value: Value::List(found), place: node.place.clone() })
        }
        Value::List(items) => follow(items.get(step.parse::<usize>().ok()?)?, rest),
        _ => follow(node.get(&step.replace("~1", "/").replace("~0", "~"))?, rest),
    }
}
