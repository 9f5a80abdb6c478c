//! Entities and slots, from the shapes in which people write them.

use std::rc::Rc;

use crate::document::{Entry, Node, Scalar, Value};

/// An entity, or a slot with one value.
#[derive(Debug)]
pub(super) struct Item<'a> {
    /// The entity's type, or the slot's name.
    pub kind: Rc<str>,
    pub text: Option<&'a str>,
    pub is_number: bool,
    pub offsets: Option<(u64, u64)>,
}

#[derive(Debug, Default)]
pub(super) struct Items<'a> {
    pub read: Vec<Item<'a>>,
    /// How many parts are in no known shape.
    pub unreadable: usize,
}

/// A nested slot's name includes its parents' names, so memory would be quadratic without a limit.
const LONGEST_KIND: usize = 200;

/// The keys that may hold each part of an item, in the order in which they are tried. Hugging Face
/// and Rasa put the type under `entity`, and language models the text.
const TYPE_KEYS: &[&str] =
    &["type", "label", "entity_type", "entity_group", "category", "tag", "entity"];
const TEXT_KEYS: &[&str] = &["text", "span", "word", "mention", "name", "value", "entity"];
const SLOT_KEYS: &[&str] = &["slot", "name", "key", "type", "label", "entity"];

impl<'a> Items<'a> {
    pub fn entities(root: &'a Node) -> Self {
        let mut items = Self::default();
        let root =
            ["entities", "ents", "spans"].iter().find_map(|key| root.get(key)).unwrap_or(root);
        match &root.value {
            Value::List(list) => list.iter().for_each(|node| items.add(entity(node))),
            Value::Map(types) => match entity(root) {
                Some(only) => items.add(Some(only)),
                // This is an entity without a type, not an entity of the type `text`.
                None if root.get("text").is_some() => items.add(None),
                None => types.iter().for_each(|of_one_type| items.add_entities_of(of_one_type)),
            },
            _ => items.add(None),
        }
        items
    }

    fn add_entities_of(&mut self, Entry { key, node, .. }: &'a Entry) {
        let kind: Rc<str> = key.as_str().into();
        let mentions = match &node.value {
            Value::List(list) => list.as_slice(),
            _ => std::slice::from_ref(node),
        };
        for mention in mentions.iter().filter(|mention| !mention.is_unfilled()) {
            let text = field(mention, TEXT_KEYS).map_or(mention, |entry| &entry.node);
            self.add(item(Rc::clone(&kind), Some(text), offsets(mention)));
        }
    }

    pub fn slots(root: &'a Node) -> Self {
        let mut items = Self::default();
        let is_beside_slots = |entry: &Entry| ["slots", "intent", "text"].contains(&&*entry.key);
        let wrapped = root
            .get("slots")
            .filter(|slots| slots.as_str().is_none() && root.entries().iter().all(is_beside_slots));
        match &wrapped.unwrap_or(root).value {
            Value::Map(slots) => {
                slots.iter().for_each(|it| items.add_values(&it.key[..].into(), &it.node))
            }
            Value::List(list) => {
                for node in list {
                    match slot(node) {
                        Some((name, value)) => items.add_values(&name.into(), value),
                        None => items.add(None),
                    }
                }
            }
            Value::Null if wrapped.is_some() => {}
            _ => items.add(None),
        }
        items
    }

    fn add_values(&mut self, name: &Rc<str>, node: &'a Node) {
        match &node.value {
            _ if node.is_unfilled() => {}
            _ if name.len() > LONGEST_KIND => self.add(None),
            Value::List(values) => values.iter().for_each(|value| self.add_values(name, value)),
            Value::Map(parts) => {
                for part in parts {
                    self.add_values(&format!("{name}.{}", part.key).into(), &part.node);
                }
            }
            _ => self.add(item(Rc::clone(name), Some(node), None)),
        }
    }

    fn add(&mut self, item: Option<Item<'a>>) {
        match item {
            Some(item) => self.read.push(item),
            None => self.unreadable += 1,
        }
    }
}

fn item<'a>(
    kind: Rc<str>,
    text: Option<&'a Node>,
    offsets: Option<(u64, u64)>,
) -> Option<Item<'a>> {
    let is_number = matches!(text, Some(Node { value: Value::Scalar(_, Scalar::Number), .. }));
    let text = text.and_then(Node::as_str);
    let is_whole = kind.len() <= LONGEST_KIND && (text.is_some() || offsets.is_some());
    is_whole.then_some(Item { kind, text, is_number, offsets })
}

fn entity(node: &Node) -> Option<Item<'_>> {
    let (kind, text) = match &node.value {
        Value::Map(_) => {
            let kind = field(node, TYPE_KEYS)?;
            let text = field(node, TEXT_KEYS).filter(|text| text.key != kind.key);
            (&kind.node, text.map(|text| &text.node))
        }
        Value::List(parts) => match parts.as_slice() {
            [text, kind] => (kind, Some(text)),
            [start, end, kind] => {
                return item(kind.as_str()?.into(), None, Some(range(start, end)?));
            }
            _ => return None,
        },
        _ => return None,
    };
    item(kind.as_str()?.into(), text, offsets(node))
}

fn slot(node: &Node) -> Option<(&str, &Node)> {
    match &node.value {
        Value::List(pair) if pair.len() == 2 => Some((pair[0].as_str()?, &pair[1])),
        Value::Map(only) if only.len() == 1 => Some((&only[0].key, &only[0].node)),
        _ => Some((field(node, SLOT_KEYS)?.node.as_str()?, node.get("value")?)),
    }
}

/// The first of `keys` that holds a scalar in `map`.
fn field<'a>(map: &'a Node, keys: &[&str]) -> Option<&'a Entry> {
    let entries = map.entries();
    let holds = |entry: &Entry, key| entry.key == key && entry.node.as_str().is_some();
    keys.iter().find_map(|&key| entries.iter().find(|entry| holds(entry, key)))
}

fn offsets(node: &Node) -> Option<(u64, u64)> {
    match node.get("span").map_or(&node.value, |span| &span.value) {
        Value::List(ends) if ends.len() == 2 => range(&ends[0], &ends[1]),
        _ => range(node.get("start")?, node.get("end")?),
    }
}

fn range(start: &Node, end: &Node) -> Option<(u64, u64)> {
    Some((start.as_str()?.parse().ok()?, end.as_str()?.parse().ok()?))
}
