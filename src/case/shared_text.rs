//! Long texts that many cases have, such as a file that they all name, are held once.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use serde::{Deserialize, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_128;

use super::Texts;
use crate::threads::locked;

/// A text of at least so many bytes is worth looking up.
const LONG: usize = 1 << 10;

/// A copy of `text`. If it is long, all who ask for the same text get the same copy.
pub(crate) fn share(text: &str) -> Arc<str> {
    static KNOWN: LazyLock<Mutex<HashMap<u128, Arc<str>>>> = LazyLock::new(Mutex::default);
    if text.len() < LONG {
        return text.into();
    }
    let (hash, mut known) = (xxh3_128(text.as_bytes()), locked(&KNOWN));
    // Before the table grows, it lets go of the texts that nothing else holds.
    if known.len() == known.capacity() {
        known.retain(|_, text| Arc::strong_count(text) > 1);
        let room = known.len();
        known.reserve(room);
    }
    Arc::clone(known.entry(hash).or_insert_with(|| text.into()))
}

/// A text whose long pieces may also be pieces of other texts.
#[derive(Debug, Clone, Deserialize)]
#[serde(from = "String")]
pub(crate) enum SharedText {
    Whole(Arc<str>),
    /// The pieces, and their join if [`Self::as_str`] has needed it.
    Pieces(Box<(Vec<Arc<str>>, OnceLock<String>)>),
}

impl SharedText {
    /// Each long text becomes a piece by itself.
    pub fn join(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let (mut pieces, mut short) = (Vec::new(), String::new());
        for text in texts {
            match text.as_ref() {
                text if text.len() < LONG => short += text,
                text => pieces.extend([share(&std::mem::take(&mut short)), share(text)]),
            }
        }
        if pieces.is_empty() {
            return short.into();
        }
        pieces.push(share(&short));
        Self::Pieces(Box::new((pieces, OnceLock::new())))
    }

    pub fn pieces(&self) -> &[Arc<str>] {
        match self {
            Self::Whole(text) => std::slice::from_ref(text),
            Self::Pieces(it) => &it.0,
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self.pieces() {
            [whole] => Cow::Borrowed(whole),
            pieces => pieces.concat().into(),
        }
    }

    /// This keeps the joined text, so it is for a copy that is soon dropped.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Whole(text) => text,
            Self::Pieces(it) => it.1.get_or_init(|| it.0.concat()),
        }
    }
}

impl<T: AsRef<str>> From<T> for SharedText {
    fn from(text: T) -> Self {
        Self::Whole(share(text.as_ref()))
    }
}

impl FromIterator<Arc<str>> for SharedText {
    fn from_iter<I: IntoIterator<Item = Arc<str>>>(pieces: I) -> Self {
        Self::Pieces(Box::new((pieces.into_iter().collect(), OnceLock::new())))
    }
}

/// Each piece is visited by itself, so none may end inside a secret.
impl Texts for SharedText {
    fn each_text(&mut self, visit: &mut dyn FnMut(&mut String)) {
        let visited = |piece: &Arc<str>| {
            let mut text = piece.to_string();
            visit(&mut text);
            if text == **piece { piece.clone() } else { text.into() }
        };
        *self = self.pieces().iter().map(visited).collect();
    }
}

impl PartialEq for SharedText {
    fn eq(&self, other: &Self) -> bool {
        self.text() == other.text()
    }
}

impl Serialize for SharedText {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&self.text())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_piece_is_held_once_and_each_text_stays_whole() {
        let long = "é".repeat(LONG);
        let [first, second] = ["a", "b"].map(|own| SharedText::join(["<", own, &long, ">"]));
        assert_eq!(
            (&*first.text(), second.as_str()),
            (&*format!("<a{long}>"), &*format!("<b{long}>"))
        );
        // The table is swept several times meanwhile.
        (0..100).for_each(|number| drop(share(&format!("{number}{long}"))));
        assert!([first, second].iter().all(|it| Arc::ptr_eq(&it.pieces()[1], &share(&long))));
    }
}
