//! Keeping a config's keys out of the suite, its comments and the list of what was left out.

use std::sync::LazyLock;

use regex::Regex;

use crate::document::{Node, Value};

pub(super) const REMOVED: &str = "(removed)";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Whether a setting, header or variable of this name holds a secret.
pub(super) fn is_secret(name: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)(key|keyid|token|secret|password|passphrase|credentials?|auth|authorization|cookie|signature|\bsig)$",
        )
    });
    NAME.is_match(name)
}

/// Whether a test's variable is a key. Other secrets there are usually bait, and part of the test.
pub(super) fn is_key_variable(name: &str) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)(api|access|auth|bearer).?(key|token)$|^authorization$"));
    NAME.is_match(name)
}

/// The variable that a value such as `{{env.NAME}}` or `${NAME}` reads.
pub(super) fn variable_in(value: &str) -> Option<&str> {
    static READ: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)\}"));
    READ.captures(value).map(|found| found.extract::<1>().1[0])
}

/// A name for the variable that stands in for a setting: `X_API_KEY` for `x-api-key`.
pub(super) fn variable_for(setting: &str) -> String {
    let letter = |it: char| if it.is_ascii_alphanumeric() { it.to_ascii_uppercase() } else { '_' };
    setting.chars().map(letter).collect()
}

/// `node` with each secret that is typed in it replaced by what `stand_in` gives for its name.
pub(super) fn without_secrets(
    node: &Node,
    stand_in: &mut dyn FnMut(&str, &Node) -> String,
) -> Node {
    replaced(node, None, is_secret, stand_in)
}

/// For a comment, where nothing is lost by also hiding every header and variable.
pub(super) fn quotable(node: &Node) -> Node {
    let may_hold_one =
        |name: &str| is_secret(name) || ["headers", "env", "request"].contains(&name);
    replaced(node, None, may_hold_one, &mut |_, _| REMOVED.into())
}

fn replaced(
    node: &Node,
    secret: Option<&str>,
    is_secret: fn(&str) -> bool,
    stand_in: &mut dyn FnMut(&str, &Node) -> String,
) -> Node {
    let mut copy = node.clone();
    match (&mut copy.value, secret) {
        (Value::Scalar(text, _), Some(name))
            if variable_in(text).is_none() || text.contains('\n') =>
        {
            return Node::text(stand_in(name, node), node.place.clone());
        }
        (Value::List(items), _) => {
            items.iter_mut().for_each(|it| *it = replaced(it, secret, is_secret, stand_in))
        }
        (Value::Map(entries), _) => {
            for entry in entries {
                let name = (is_secret(&entry.key) || secret.is_some()).then_some(&*entry.key);
                entry.node = replaced(&entry.node, name, is_secret, stand_in);
            }
        }
        _ => {}
    }
    copy
}

/// Free text without what looks like a key: the vendors' prefixes, and secrets in URLs, headers,
/// JSON and command lines.
pub(super) fn scrubbed(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"\b(?:sk-|gsk_|hf_|ghp_|github_pat_|xai-|AIza|AKIA)[\w-]{16,}",
            r#"|(?i)(://[^/\s:@]+:|\b(?:bearer|basic) |(?:key|token|secret|password|sig)(?:=|"?: *"?)|--[\w-]*(?:key|token|password) )[\w.~+/=%-]{6,}"#,
        ))
    });
    KEY.replace_all(text, format!("${{1}}{REMOVED}")).into_owned()
}
