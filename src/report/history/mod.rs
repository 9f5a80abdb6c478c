//! A suite's accepted values over time, for `evalgate log`.

mod json;
mod page;
mod table;
mod versions;

pub(crate) use versions::{Accepted, Commit, History, Version};

use super::{Paint, escape};

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub(crate) enum HistoryFormat {
    Text,
    Json,
    Html,
}

pub(crate) fn render(history: &History, format: HistoryFormat, paint: Paint) -> String {
    match format {
        HistoryFormat::Text => table::render(history, paint),
        HistoryFormat::Json => escape::json(&json::render(history)),
        HistoryFormat::Html => page::render(history),
    }
}
