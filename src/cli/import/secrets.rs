//! Keeping a config's keys out of the suite, its comments and the list of what was left out.

use std::sync::LazyLock;

use regex::{Captures, Regex, regex};

pub(super) use crate::client::recognise::names_a_secret as is_secret;
use crate::client::recognise::{looks_like_a_key, secrets_within};
use crate::dataset::promptfoo::Why;
use crate::document::{Node, Value};

pub(super) const REMOVED: &str = "(removed)";

/// Whether a test's variable is a key. Other secrets there are usually bait, and part of the test.
pub(super) fn is_key_variable(name: &str) -> bool {
    regex!(r"(?i)(api|access|auth|bearer).?(key|token)$|^authorization$").is_match(name)
}

/// The variable that a value such as `{{env.NAME}}` or `${NAME}` reads.
pub(super) fn variable_in(value: &str) -> Option<&str> {
    let read = regex!(r"\{\{\s*env\.(\w+)\s*\}\}|\$\{(\w+)\}");
    read.captures(value).map(|found| found.extract::<1>().1[0])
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
    let may_hold_one = |name: &str| {
        is_secret(name) || ["headers", "env", "request", "queryParams"].contains(&name)
    };
    replaced(node, None, may_hold_one, &mut |_, _| REMOVED.into())
}

fn is_url(text: &str) -> bool {
    text.contains("://") && !text.contains(char::is_whitespace)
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
                let is_url_with_key = (entry.node.as_str().filter(|it| is_url(it)))
                    .is_some_and(|url| !secrets_within(url).is_empty());
                let name = (is_secret(&entry.key) || secret.is_some() || is_url_with_key)
                    .then_some(&*entry.key);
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
        Regex::new(concat!(
            r"\b(?:sk-|gsk_|hf_|ghp_|github_pat_|xai-|AIza|AKIA)[\w-]{16,}",
            r#"|(?i)(://[^/\s:@]+:|\b(?:bearer|basic) |(?:key|token|secret|password|sig)(?:=|"?: *"?)|--[\w-]*(?:key|token|password) )[\w.~+/=%-]{6,}"#,
        ))
        .expect("the pattern is valid")
    });
    let address = regex!(r#"(?:://|\?)[^\s"'`]+"#);
    let text =
        address.replace_all(text, |url: &Captures<'_>| in_url(&url[0], |_, _| REMOVED.into()));
    KEY.replace_all(&text, format!("${{1}}{REMOVED}")).into_owned()
}

/// Code and command lines are copied as they are, so one with a key in it cannot be imported.
pub(super) fn refuse_key(code: &str) -> Result<(), Why> {
    let code = code.trim_start_matches("file://");
    if scrubbed(code) == code {
        return Ok(());
    }
    Err("it seems to hold a key; have it read that from the environment".into())
}

/// Whether the value of a header is or holds a key, whatever the header is called.
pub(super) fn holds_a_key(value: &str) -> bool {
    looks_like_a_key(value) || scrubbed(value) != value
}

/// `url` with each secret in it replaced by what `stand_in` gives for its name and itself.
pub(super) fn in_url(url: &str, mut stand_in: impl FnMut(&str, &str) -> String) -> String {
    let (mut shown, mut done) = (String::new(), 0);
    for (name, at) in secrets_within(url) {
        shown.extend([&url[done..at.start], &stand_in(name, &url[at.clone()])]);
        done = at.end;
    }
    shown + &url[done..]
}
