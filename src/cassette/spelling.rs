//! Secrets that a body holds without spelling them out: behind JSON's escapes, or split between the events of a stream.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::matching::parse;
use crate::document::{Node, Scalar, Value, json};

/// The places of the secrets in a text.
pub(super) type Find<'a> = &'a dyn Fn(&str) -> Vec<Range<usize>>;

/// Rewrites each JSON document of `body` that has such a secret, so that one string has all of it,
/// plainly. A client that joins the strings gets the same text. Any other body stays as it is.
pub(super) fn spelt_out(body: Vec<u8>, find: Find<'_>) -> Vec<u8> {
    let Ok(text) = str::from_utf8(&body) else { return body };
    let (places, mut nodes): (Vec<_>, Vec<_>) = documents(text).into_iter().unzip();
    // The pieces of one text stand under the same names in each event.
    let mut texts: HashMap<String, Vec<(usize, &mut String)>> = HashMap::new();
    for (number, node) in nodes.iter_mut().enumerate() {
        each_string(node, "", &mut |path, it| {
            texts.entry(path.into()).or_default().push((number, it));
        });
    }
    let mut changed = BTreeSet::new();
    for pieces in texts.values_mut() {
        let joined: String = pieces.iter().map(|(_, piece)| piece.as_str()).collect();
        let secrets = find(&joined);
        let (mut start, mut old_end) = (0, 0);
        for (number, piece) in pieces.iter_mut().filter(|_| !secrets.is_empty()) {
            old_end += piece.len();
            let mut end = old_end;
            while let Some(cut) = secrets.iter().find(|it| it.start < end && end < it.end) {
                end = cut.end;
            }
            if **piece != joined[start..end] {
                joined[start..end].clone_into(piece);
                changed.insert(*number);
            } else if secrets.iter().any(|it| (start..end).contains(&it.start))
                && has_escapes(&text[places[*number].clone()])
            {
                changed.insert(*number);
            }
            start = end;
        }
    }
    let (mut result, mut done) = (String::new(), 0);
    for number in changed {
        result.extend([&text[done..places[number].start], &json::write(&nodes[number])]);
        done = places[number].end;
    }
    (result + &text[done..]).into_bytes()
}

/// Whether JSON may spell a character otherwise than [`json::write`] does. Go escapes `&`, and Python `é`.
pub(super) fn has_escapes(json: &str) -> bool {
    json.contains("\\u") || json.contains("\\/")
}

/// The whole text, or else each of its lines or events that is JSON.
fn documents(text: &str) -> Vec<(Range<usize>, Node)> {
    if let Some(node) = parse(text.as_bytes()) {
        return vec![(0..text.len(), node)];
    }
    let mut end = 0;
    let document = |line: &str| {
        end += line.len();
        let json = line.strip_prefix("data:").unwrap_or(line).trim_start();
        let start = end - json.len();
        Some((start..start + json.trim_end().len(), parse(json.as_bytes())?))
    };
    text.split_inclusive('\n').filter_map(document).collect()
}

fn each_string<'n>(node: &'n mut Node, path: &str, visit: &mut dyn FnMut(&str, &'n mut String)) {
    match &mut node.value {
        Value::Scalar(text, Scalar::Text) => visit(path, text),
        Value::List(items) => items.iter_mut().for_each(|item| each_string(item, path, visit)),
        Value::Map(entries) => {
            for entry in entries {
                each_string(&mut entry.node, &format!("{path}/{}", entry.key), visit);
            }
        }
        Value::Null | Value::Scalar(..) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECRET: &str = "sk-é&0123456789";

    fn spelt(body: &str) -> String {
        let find =
            |text: &str| text.match_indices(SECRET).map(|(at, _)| at..at + SECRET.len()).collect();
        String::from_utf8(spelt_out(body.into(), &find)).unwrap()
    }

    #[test]
    fn however_a_stream_is_divided_it_keeps_its_text_and_has_each_secret_whole() {
        let text = format!("It is {SECRET}{SECRET}, yes: {SECRET}");
        let mut random = fastrand::Rng::with_seed(24);
        for _ in 0..300 {
            let event =
                |piece| format!("data: {{\"id\": \"a\", \"d\": [{{\"t\": \"{piece}\"}}]}}\r\n\r\n");
            let pieces = text.split_inclusive(|_| random.usize(..4) == 0);
            let stream = pieces.map(event).collect::<String>() + "data: [DONE]\n\n";
            let spelt = spelt(&stream);
            let events = documents(&spelt);
            let piece = |(_, it): &(_, Node)| json::write(&it.get("d").unwrap().items()[0]);
            let joined: String = events.iter().map(piece).collect();
            assert_eq!(joined.replace("{\"t\":\"", "").replace("\"}", ""), text);
            assert_eq!(
                (spelt.matches(SECRET).count(), spelt.lines().count()),
                (3, stream.lines().count())
            );
        }
    }

    #[test]
    fn only_a_secret_that_is_not_plain_changes_a_body() {
        assert_eq!(
            spelt(r#"{"a": "sk-\u00e9\u00260123456789"}"#),
            format!(r#"{{"a":"{SECRET}"}}"#)
        );
        for body in [r#"{"a": "\u00e9"}"#, &format!(r#"{{"a": "{SECRET}"}}"#), "data: {\n", ""] {
            assert_eq!(spelt(body), body);
        }
    }
}
