//! A reply is held in less room once it is scored.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Reply, StoredReply, ToolCall};

/// A run holds two for each case, and most are an output alone, which takes a seventh of the room.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum CompactReply {
    Plain(Option<Box<str>>),
    Whole(Box<Reply>),
}

impl CompactReply {
    pub fn output(&self) -> Option<&str> {
        match self {
            Self::Plain(output) => output.as_deref(),
            Self::Whole(reply) => reply.output.as_deref(),
        }
    }

    /// Returns `None` if it is an output alone.
    pub fn whole(&self) -> Option<&Reply> {
        if let Self::Whole(reply) = self { Some(reply) } else { None }
    }

    /// See [`Reply::shown`].
    pub fn shown(&self) -> Option<Cow<'_, str>> {
        self.whole().map_or(self.output().map(Cow::from), Reply::shown)
    }

    /// Returns the ids of its contexts.
    pub fn retrieved(&self) -> Vec<String> {
        self.whole().map(Reply::retrieved).unwrap_or_default()
    }

    pub fn tool_calls(&self) -> &[ToolCall] {
        self.whole().map_or(&[], |reply| &reply.tool_calls)
    }

    pub fn is_cut_short(&self) -> bool {
        self.whole().is_some_and(|reply| reply.is_cut_short)
    }

    pub fn unknown_finish(&self) -> Option<&String> {
        self.whole()?.unknown_finish.as_ref()
    }

    pub fn into_reply(self) -> Reply {
        match self {
            Self::Plain(output) => Reply { output: output.map(Into::into), ..Reply::default() },
            Self::Whole(reply) => *reply,
        }
    }
}

impl Default for CompactReply {
    fn default() -> Self {
        Self::Plain(None)
    }
}

impl From<Reply> for CompactReply {
    fn from(mut reply: Reply) -> Self {
        let output = reply.output.take();
        if reply == Reply::default() {
            Self::Plain(output.map(Into::into))
        } else {
            Self::Whole(Box::new(Reply { output, ..reply }))
        }
    }
}

impl Serialize for CompactReply {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        StoredReply::serialize(&self.clone().into_reply(), to)
    }
}

impl<'de> Deserialize<'de> for CompactReply {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        StoredReply::deserialize(from).map(Self::from)
    }
}
