//! Cases, what a target is asked and replies, and the tallies that metrics make of them.

mod answer;
mod compact;
mod content;
mod context;
mod conversation;
mod definition;
mod digest;
mod errors;
mod expected;
mod expected_calls;
mod fields;
mod finish;
mod input;
mod message_parts;
mod recorded;
mod reply;
mod request;
mod response;
mod sample;
pub(crate) mod shared;
mod shared_text;
mod spend;
mod stream;
mod tally;
mod tool_call;
mod transcript;
mod turn;
mod unread_calls;

pub(crate) use compact::CompactReply;
pub(crate) use content::{Content, ToolCalls};
pub use context::Context;
pub use conversation::Message;
pub(crate) use conversation::{Conversation, Speaker};
pub(crate) use definition::{
    Assertion, Case, CaseField, Condition, Details, Finding, Pair, Turn, first_half_id, negated_id,
};
pub(crate) use digest::{Digest, KeyOrder};
pub use errors::{Error, ParseError};
pub(crate) use expected::{Expected, Relevant};
pub(crate) use expected_calls::{ExpectedCall, ExpectedCalls};
pub(crate) use fields::Texts;
pub(crate) use finish::Finish;
pub(crate) use input::Input;
pub(crate) use recorded::Usage;
pub use reply::{IntoReply, Reply};
pub(crate) use reply::{Part, ReplyKeys, StoredReply};
pub(crate) use request::Exchange;
pub use request::Request;
pub use sample::Sample;
pub(crate) use shared_text::{SharedText, share};
pub(crate) use spend::Spend;
pub(crate) use tally::Tally;
pub use tool_call::ToolCall;
pub(crate) use turn::turns_around;
pub(crate) use unread_calls::{may_hold_calls, states_calls};
