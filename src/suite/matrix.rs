//! `matrix`: one file that stands for a suite for each of its entries.

use crate::document::{Entry, Node};
use crate::error::{Problem, Problems};
use crate::metric::Prices;
use crate::setting::{Schema, Setting, schema};
use crate::targets::DeclaredTarget;

pub(super) const KEY: &str = "matrix";
/// The one key of an entry that is not the target's.
pub(super) const PRICES: &str = "prices";
const LONGEST_NAME: usize = 64;

/// Entries whose names are sound, in the order of the file. There is at least one.
pub(super) struct Matrix(pub Vec<Entry>);

impl Matrix {
    /// Returns `None` for a plain suite.
    pub fn of(root: &Node) -> Result<Option<Self>, Problems> {
        root.get(KEY).map(Self::read).transpose()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|entry| entry.key.as_str())
    }
}

impl Setting for Matrix {
    fn read(node: &Node) -> Result<Self, Problems> {
        let entries = node.entries();
        if entries.is_empty() {
            let help = "give each entry a name and its settings, like `small: {model: NAME}`";
            return Err(node.mismatch("a map with one entry or more").help(help).into());
        }
        let mut problems = Problems::default();
        for (position, Entry { key: name, place, .. }) in entries.iter().enumerate() {
            let twin = entries[..position].iter().find(|it| it.key.eq_ignore_ascii_case(name));
            if !is_entry_name(name) {
                let help = format!(
                    "it becomes part of a file's name, so use at most {LONGEST_NAME} of a-z, A-Z, 0-9, `-`, `_` and `.`"
                );
                problems
                    .push(Problem::at(place, format!("`{name}` cannot name an entry")).help(help));
            } else if let Some(Entry { key: twin, .. }) = twin {
                let message =
                    format!("`{twin}` and `{name}` would share a snapshot on macOS and Windows");
                problems.push(Problem::at(place, message).help("rename one of them"));
            }
        }
        problems.or(Self(entries.to_vec()))
    }

    fn schema() -> Schema {
        let mut entry = DeclaredTarget::overlay_schema();
        entry["properties"][PRICES] = Prices::schema();
        entry["properties"][PRICES]["description"] = "This entry's prices, for `cost`.".into();
        schema!({
            "type": "object",
            "minProperties": 1,
            "propertyNames": {"pattern": format!("^[A-Za-z0-9._-]{{1,{LONGEST_NAME}}}$")},
            "additionalProperties": entry,
        })
    }
}

fn is_entry_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_allowed)
}
