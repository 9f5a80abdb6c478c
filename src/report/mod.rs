//! Outcomes as people and programs read them. One file a format.

mod failure;
mod figures;
mod json;
mod paint;
mod problems;
mod summary;
mod table;
mod text;

pub(crate) use failure::message;
pub(crate) use paint::{Colour, Paint};
pub(crate) use problems::{errors, warnings};
pub(crate) use summary::summary;

use std::str::FromStr;

use crate::run::outcome::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    Text,
    Json,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("use `text` or `json`"),
        }
    }
}

/// How much a report shows, and how.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Style {
    pub format: Format,
    /// Lists every case.
    pub cases: bool,
    pub paint: Paint,
}

pub(crate) fn render(outcomes: &[Outcome], style: Style) -> String {
    match style.format {
        Format::Text => text::render(outcomes, style),
        Format::Json => json::render(outcomes, style.cases),
    }
}
