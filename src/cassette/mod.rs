//! Cassettes: the HTTP responses of the services that a suite uses, kept beside it and replayed.
//!
//! A [`Session`] lasts for one run. The system under test reaches it at an [`Address`] on loopback, and
//! evalgate's own calls to a model through a [`ModelClient`]. Both end in `player.rs`, which
//! answers a request from the files or has it sent.

mod account;
mod address;
mod exchange;
mod files;
mod keys;
mod matching;
mod miss;
mod mode;
mod model;
mod passing;
mod player;
mod refreshed;
mod repeats;
mod served;
mod server;
mod services;
mod session;
mod settings;
mod shared;
mod shelf;
mod spelling;
mod taken;

pub(crate) use account::Account;
pub(crate) use address::Address;
pub(crate) use exchange::Asker;
#[cfg(feature = "cli")]
pub(crate) use files::install;
pub(crate) use files::{is_cassette, is_of_a_cassette};
pub(crate) use miss::{MissedCases, Misses, Reason};
pub(crate) use mode::Mode;
pub(crate) use model::ModelClient;
pub(crate) use player::Counts;
pub(crate) use refreshed::Refreshed;
pub(crate) use served::Served;
pub(crate) use session::Session;
pub(crate) use settings::Settings;
pub(crate) use shared::Cassette;
pub(crate) use shelf::Places;
