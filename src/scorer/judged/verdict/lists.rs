//! Lists: of claims, and of verdicts on statements.

use std::collections::HashSet;

use super::{Bounds, Form, TEXT, object_schema, reason};
use crate::document::{Node, Value};
use crate::setting::Setting;
use crate::text::counted;

/// The claims that a text makes.
pub(crate) struct Claims;

impl Form for Claims {
    type Verdict = Vec<String>;
    const KEY: &str = "claims";
    const EXAMPLE: &str = r#"{"claims": ["<a claim>", ...]}"#;

    fn schema(&self, _: Bounds) -> String {
        object_schema(&[("claims", &format!(r#"{{"type":"array","items":{TEXT}}}"#))])
    }

    fn read_object(&self, object: &Node) -> Result<Vec<String>, String> {
        let mut claims: Vec<String> = Vec::new();
        let mut seen = HashSet::new();
        for item in list(object, "claims")? {
            let claim = item.as_str().map(str::trim).filter(|claim| !claim.is_empty());
            let claim = claim.ok_or("has a claim that is not a text")?;
            claims.extend(seen.insert(claim).then(|| claim.into()));
        }
        Ok(claims)
    }
}

/// A yes or a no for each of this many statements.
pub(crate) struct Checklist(pub usize);

pub(crate) struct Check {
    pub holds: bool,
    pub reason: String,
}

impl Form for Checklist {
    type Verdict = Vec<Check>;
    const KEY: &str = "verdicts";
    const EXAMPLE: &str =
        r#"{"verdicts": [{"reason": "<one sentence>", "verdict": <true or false>}, ...]}"#;

    fn schema(&self, bounds: Bounds) -> String {
        let item = object_schema(&[("reason", TEXT), ("verdict", r#"{"type":"boolean"}"#)]);
        let count = self.0;
        let length = bounds.keep(format!(r#","minItems":{count},"maxItems":{count}"#));
        let list = format!(r#"{{"type":"array","items":{item}{length}}}"#);
        object_schema(&[("verdicts", &list)])
    }

    fn read_object(&self, object: &Node) -> Result<Vec<Check>, String> {
        let items = list(object, "verdicts")?;
        if items.len() != self.0 {
            let (given, asked) = (counted(items.len(), "verdict"), counted(self.0, "statement"));
            return Err(format!("has {given} for {asked}"));
        }
        let check = |item: &Node| {
            let holds = bool::read(item.get("verdict").unwrap_or(item))
                .map_err(|_| "has a verdict that is neither true nor false")?;
            Ok(Check { holds, reason: reason(item) })
        };
        items.iter().map(check).collect()
    }

    fn is_disputed(&self, _: &Vec<Check>, _before: &str, after: &str) -> bool {
        let after = after.to_lowercase();
        let mut words = after.split(|letter: char| !letter.is_alphabetic());
        after.contains('{') || words.any(|word| ["true", "false", "final"].contains(&word))
    }
}

fn list<'a>(object: &'a Node, key: &str) -> Result<&'a [Node], String> {
    match object.get(key).map(|node| &node.value) {
        Some(Value::List(items)) => Ok(items),
        _ => Err(format!("has no list under `{key}`")),
    }
}
