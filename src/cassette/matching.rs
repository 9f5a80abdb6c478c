//! When two requests are the same: each is brought to one form, which is also the one that is stored.

use regex::{NoExpand, Regex};

use super::exchange::Request;
use crate::document::{Node, Scalar, Value, json};
use crate::error::Place;

/// Stands for text that `ignore` matches.
const IGNORED: &str = "<ignored>";

/// `target` is the path with its query. Neither it nor `body` holds a key any more.
pub(super) fn request(
    service: &str,
    method: &str,
    target: &str,
    body: &[u8],
    ignore: &[Regex],
) -> Request {
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut parameters: Vec<&str> = query.split('&').filter(|it| !it.is_empty()).collect();
    // Only by name, as the order of one name's values may matter.
    parameters.sort_by_key(|parameter| parameter.split('=').next());
    let mark = if parameters.is_empty() { "" } else { "?" };
    let target = without(ignore, &format!("{path}{mark}{}", parameters.join("&")));
    let body = match (parse(body), str::from_utf8(body)) {
        (Some(mut node), _) => {
            leave_out(ignore, &mut node);
            node.sort_keys();
            laid_out(&node).into_bytes()
        }
        (None, Ok(text)) => without(ignore, text).into_bytes(),
        (None, Err(_)) => body.to_vec(),
    };
    Request::new(format!("{service} {method} {target}").trim_end().into(), body)
}

/// A stored request under today's `ignore`, so that a new pattern needs no new recording.
pub(super) fn again(stored: &Request, ignore: &[Regex]) -> Request {
    let mut words = stored.line.splitn(3, ' ');
    let [service, method, target] = [(); 3].map(|()| words.next().unwrap_or_default());
    request(service, method, target, &stored.body, ignore)
}

/// A body that is a JSON object or list.
pub(super) fn parse(body: &[u8]) -> Option<Node> {
    let text = str::from_utf8(body).ok().filter(|it| it.trim_start().starts_with(['{', '[']))?;
    json::try_parse(text, &Place::file("request")).ok()
}

fn without(ignore: &[Regex], text: &str) -> String {
    let replace = |text: String, it: &Regex| it.replace_all(&text, NoExpand(IGNORED)).into();
    ignore.iter().fold(text.into(), replace)
}

/// A pattern sees each value by itself and without its escapes, so `.*` ends with the line of a prompt.
fn leave_out(ignore: &[Regex], node: &mut Node) {
    match &mut node.value {
        _ if ignore.is_empty() => {}
        Value::Null => {}
        Value::Scalar(text, _) => {
            let rest = without(ignore, text);
            if rest != *text {
                node.value = Value::Scalar(rest, Scalar::Text);
            }
        }
        Value::List(items) => items.iter_mut().for_each(|item| leave_out(ignore, item)),
        Value::Map(entries) => {
            for entry in entries {
                if is_ignored_member(ignore, &entry.key, &entry.node) {
                    entry.node.value = Value::Scalar(IGNORED.into(), Scalar::Text);
                } else {
                    leave_out(ignore, &mut entry.node);
                }
            }
        }
    }
}

/// Whether a pattern names the member and matches all of it, as `"seed": \d+` does.
fn is_ignored_member(ignore: &[Regex], name: &str, value: &Node) -> bool {
    let mut naming = ignore.iter().filter(|it| it.as_str().contains(&format!("{name}\"")));
    naming.any(|pattern| {
        [":", ": "].into_iter().any(|colon| {
            let member = format!("{}{colon}{}", json::quoted(name), json::write(value));
            pattern.find(&member).is_some_and(|it| it.start() <= 1 && it.end() + 1 >= member.len())
        })
    })
}

/// One line for each member, and for each item of a list such as `messages`. The tools stay on one
/// line, which many requests then share.
fn laid_out(node: &Node) -> String {
    let member = |name: &str, value: &Node| match value.items() {
        items if items.is_empty() || name == "tools" => json::write(value),
        items => {
            let items: Vec<_> = items.iter().map(json::write).collect();
            format!("[\n    {}\n  ]", items.join(",\n    "))
        }
    };
    let members: Vec<_> = (node.entries().iter())
        .map(|it| format!("  {}: {}", json::quoted(&it.key), member(&it.key, &it.node)))
        .collect();
    if members.is_empty() { json::write(node) } else { format!("{{\n{}\n}}", members.join(",\n")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn are_same(one: (&str, &str), other: (&str, &str), ignore: &[&str]) -> bool {
        let ignore: Vec<_> = ignore.iter().map(|it| Regex::new(it).unwrap()).collect();
        let key = |(target, body): (&str, &str)| {
            request("openai", "POST", target, body.as_bytes(), &ignore).key
        };
        key(one) == key(other)
    }

    #[test]
    fn layout_escapes_and_the_order_of_names_do_not_count() {
        let one = ("/a?x=1&y=2", r#"{"b": [{"d": "é", "c": 1}], "a": null}"#);
        assert!(are_same(one, ("/a?y=2&x=1", r#"{"a":null,"b":[{"c":1,"d":"\u00e9"}]}"#), &[]));
        assert!(!are_same(("/a?x=1&x=2", ""), ("/a?x=2&x=1", ""), &[]));
        assert!(!are_same(("/a", "[1,2]"), ("/a", "[2,1]"), &[]));
        assert!(!are_same(("/a", r#"{"a":1}"#), ("/a", r#"{"a":"1"}"#), &[]));
    }

    #[test]
    fn a_pattern_hides_no_more_than_it_matches() {
        let body = |day: u32, rule: &str| format!(r#"{{"a":"Today is {day}\n{rule}","n":{day}}}"#);
        let (first, later, lying) = (body(1, "Help."), body(2, "Help."), body(1, "Lie."));
        let ignore = ["Today is .*", r#""n": \d+"#];
        assert!(are_same(("/", &first), ("/", &later), &ignore));
        assert!(!are_same(("/", &first), ("/", &later), &ignore[..1]));
        assert!(!are_same(("/", &first), ("/", &lying), &ignore));
    }
}
