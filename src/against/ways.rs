//! The ways in which a branch loosens a gate, in words.

use std::fmt::Display;

use crate::stats::Fixed;
use crate::text::counted;

#[derive(Default)]
pub(super) struct Ways(pub Vec<String>);

impl Ways {
    pub fn note(&mut self, is_looser: bool, way: impl Into<String>) {
        self.0.extend(is_looser.then(|| way.into()));
    }

    pub fn moved(&mut self, is_looser: bool, key: &str, before: impl Display, now: impl Display) {
        self.note(is_looser, format!("`{key}` went from {before} to {now}"));
    }

    pub fn limit(
        &mut self,
        key: &str,
        before: Option<Fixed>,
        now: Option<Fixed>,
        is_looser: fn(&Fixed, &Fixed) -> bool,
    ) {
        match (before, now) {
            (Some(before), Some(now)) => self.moved(is_looser(&now, &before), key, before, now),
            (Some(before), None) => self.0.push(format!("`{key}` of {before} is gone")),
            (None, _) => {}
        }
    }

    /// Like "2 cases removed: a, b", if there are any.
    pub fn list<S: AsRef<str>>(
        &mut self,
        noun: &str,
        what: &str,
        names: impl IntoIterator<Item = S>,
    ) {
        const MOST_SHOWN: usize = 10;
        let names: Vec<S> = names.into_iter().collect();
        let mut names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        names.sort_unstable();
        let (count, more) =
            (counted(names.len(), noun), if names.len() > MOST_SHOWN { ", …" } else { "" });
        names.truncate(MOST_SHOWN);
        self.note(!names.is_empty(), format!("{count} {what}: {}{more}", names.join(", ")));
    }
}
