//! What could not be carried over. Each is listed for the user, and is a comment in the suite.
//! A note is shown likewise, for what cannot change a verdict.

use std::collections::{BTreeSet, HashMap};

use super::secrets::{quotable, scrubbed};
pub(super) use crate::dataset::promptfoo::Why;
use crate::dataset::promptfoo::yaml::Yaml;
use crate::document::Node;
use crate::error::Place;

#[derive(Default)]
pub(super) struct Omissions {
    pub listed: BTreeSet<(Place, String)>,
    pub notes: BTreeSet<(Place, String)>,
    /// The comments that have not been put in the suite yet.
    comments: Vec<String>,
    /// By the name of their variable, the different keys that were typed.
    keys: HashMap<String, Vec<String>>,
}

impl Omissions {
    /// `what` is a noun phrase. The comment quotes `original`.
    pub fn leave_out(&mut self, what: &str, original: &Node, why: &str) {
        let original_text = Yaml::from(&quotable(original)).text();
        let quoted: String = original_text.lines().map(|line| format!("\n  {line}")).collect();
        self.add(&original.place, format!("{what}: {why}"), &quoted);
    }

    /// Records an omission without quoting it, for text that may hold a key.
    pub fn list(&mut self, place: &Place, message: String) {
        self.add(place, message, "");
    }

    pub fn note(&mut self, place: &Place, message: &str) {
        if self.notes.insert((place.clone(), scrubbed(message))) {
            self.comments.push(format!("Note ({place}): {}", scrubbed(message)));
        }
    }

    /// The variable to read in place of `key`. Another key gets another variable, or one server would be
    /// sent the key of the other.
    pub fn name_for(&mut self, name: &str, key: &str) -> String {
        let keys = self.keys.entry(name.into()).or_default();
        let earlier = keys.iter().position(|it| it == key).unwrap_or_else(|| {
            keys.push(key.into());
            keys.len() - 1
        });
        if earlier == 0 { name.into() } else { format!("{name}_{}", earlier + 1) }
    }

    /// The variable for a key in a request, which is not sent until that is set.
    pub fn variable(&mut self, place: &Place, name: &str, key: &str) -> String {
        let variable = self.name_for(name, key);
        // A template may differ by case, and a variable cannot.
        match key.contains("{{") {
            true => self.key(place, &variable),
            false => self.note(place, &never_copied(&variable)),
        }
        variable
    }

    /// Lists a key whose variable is not sure to take its place.
    pub fn key(&mut self, place: &Place, variable: &str) {
        self.list(place, never_copied(variable));
    }

    fn add(&mut self, place: &Place, message: String, quoted: &str) {
        let comment =
            format!("Not imported ({place}): {}", scrubbed(&format!("{message}{quoted}")));
        if !self.comments.contains(&comment) {
            self.comments.push(comment);
        }
        self.listed.insert((place.clone(), scrubbed(&message)));
    }

    /// The comments since this was last called.
    pub fn comments(&mut self) -> Vec<String> {
        std::mem::take(&mut self.comments)
    }
}

fn never_copied(variable: &str) -> String {
    format!("a key, which is never copied; set {variable} instead")
}
