//! A matrix's entry laid over a target.

use super::DeclaredTarget;
use super::declared::kinds;
use crate::client::chat::Api;
use crate::client::http::written_origin;
use crate::document::{Entry, Node, Value};
use crate::error::Problem;
use crate::setting::{Schema, schema};

/// For the kinds whose settings may be a text or a list, the key that it stands for.
const SHORT_FORMS: [(&str, &str); 3] =
    [("command", "argv"), ("function", "name"), ("recorded", "path")];

impl DeclaredTarget {
    /// The target of one entry of a matrix, as a suite would write it. An entry that names a kind of
    /// target is a whole one. Any other changes the settings of the `shared` one.
    pub fn overlaid(shared: Option<Node>, entry: Entry) -> Result<Node, Problem> {
        let Entry { key: name, place, node: overlay } = entry;
        if overlay.entries().iter().any(|it| is_kind(&it.key)) {
            return Ok(overlay);
        }
        let mut target = shared.ok_or_else(|| {
            Problem::at(&place, format!("the entry `{name}` changes settings of `target`, and the suite has none")).help(
                "put what the entries share under `target`, or give this one a whole target, like `{openai: {model: …}}`",
            )
        })?;
        let is_empty = overlay.value == Value::Null || overlay.value == Value::Map(Vec::new());
        // A target of any other shape is at fault by itself, which building it reports.
        if let Value::Map(entries) = &mut target.value
            && let [kind] = entries.as_mut_slice()
            && is_kind(&kind.key)
            && !is_empty
        {
            kind.node = match [kind.node.take(), overlay] {
                [shared, overlay] if !is_map(&shared) && !is_map(&overlay) => overlay,
                both => {
                    let [shared, overlay] = both.map(|settings| long_form(&kind.key, settings));
                    merged(&kind.key, shared, overlay)
                }
            };
            // A setting that is missing is missing from the entry.
            kind.place = place;
        }
        Ok(target)
    }

    /// The schema of an entry. It cannot know the kind of its target, so it takes the keys of all.
    pub fn overlay_schema() -> Schema {
        let mut keys = serde_json::Map::new();
        for kind in kinds() {
            let whole = format!("#/$defs/target/properties/{}", kind.name);
            keys.insert(kind.name.into(), schema!({"$ref": whole}));
            add_keys(&(kind.schema)(), kind.name, &mut keys);
        }
        schema!({"properties": keys, "additionalProperties": false})
    }
}

fn is_kind(name: &str) -> bool {
    kinds().any(|kind| kind.name == name)
}

fn is_map(node: &Node) -> bool {
    matches!(node.value, Value::Map(_))
}

fn long_form(kind: &str, settings: Node) -> Node {
    match SHORT_FORMS.iter().find(|(name, _)| *name == kind) {
        Some((_, key)) if matches!(settings.value, Value::Scalar(..) | Value::List(_)) => {
            let place = settings.place.clone();
            Node::map([(*key, settings)], place)
        }
        _ => settings,
    }
}

/// As a JSON merge patch (RFC 7386), except that a null which removes nothing stays, so that a
/// misspelt key is still reported. Both stand under `key`.
pub(crate) fn merged(key: &str, shared: Node, overlay: Node) -> Node {
    if !is_map(&shared) || !is_map(&overlay) {
        return overlay;
    }
    let mut entries = shared.entries().to_vec();
    for entry in overlay.entries().iter().cloned() {
        match entries.iter().position(|earlier| earlier.key == entry.key) {
            None => entries.push(entry),
            Some(at) if entry.node.value == Value::Null => drop(entries.remove(at)),
            Some(at) => {
                entries[at] =
                    Entry { node: merged(&entry.key, entries[at].node.take(), entry.node), ..entry }
            }
        }
    }
    if changes_origin(key, &shared, &overlay) {
        keep_own_credentials(&mut entries, &overlay);
    }
    Node { value: Value::Map(entries), place: overlay.place }
}

/// Whether `overlay` sends the requests of a target of this kind to another server. Settings without
/// a URL are for no server yet.
fn changes_origin(kind: &str, shared: &Node, overlay: &Node) -> bool {
    let (key, default) = match kind {
        "http" => ("url", None),
        "openai" => ("base_url", Some(Api::Chat.vendor().origin)),
        "anthropic" => ("base_url", Some(Api::Anthropic.vendor().origin)),
        _ => return false,
    };
    let origin = |url: Option<&Node>| url.and_then(Node::as_str).or(default).map(written_origin);
    let (before, now) = (origin(shared.get(key)), overlay.get(key));
    before.is_some() && now.is_some() && before != origin(now)
}

/// Any header may hold a key, so none is kept that `overlay` does not name.
fn keep_own_credentials(settings: &mut Vec<Entry>, overlay: &Node) {
    settings.retain(|it| it.key != "api_key_env" || overlay.get(&it.key).is_some());
    for setting in settings.iter_mut().filter(|it| it.key == "headers") {
        if let Value::Map(headers) = &mut setting.node.value {
            headers.retain(|it| overlay.get("headers").and_then(|own| own.get(&it.key)).is_some());
        }
    }
}

/// Adds the keys that a kind's settings may have, each with its description and no type, as any
/// may be partial or null.
fn add_keys(settings: &Schema, kind: &str, keys: &mut serde_json::Map<String, Schema>) {
    for (key, value) in settings["properties"].as_object().into_iter().flatten() {
        let about = format!("`{kind}`: {}", value["description"].as_str().unwrap_or_default());
        keys.entry(key).or_insert_with(|| schema!({"description": about}));
    }
    for form in settings["anyOf"].as_array().into_iter().flatten() {
        add_keys(form, kind, keys);
    }
}
