//! Outcomes as people and programs read them. Each format has its own file.

pub(crate) mod agreement;
pub(crate) mod aligned;
mod annotations;
pub(crate) mod assertions;
mod calls;
mod cassette;
mod caveats;
pub(crate) mod changes;
pub(crate) mod close_up;
mod diff;
mod escape;
mod failure;
mod figures;
pub(crate) mod folder;
#[cfg(feature = "cli")]
pub(crate) mod history;
mod html;
mod json;
mod junit;
mod labels;
pub(crate) mod look;
mod markdown;
mod matrix;
mod mutants;
pub(crate) mod notes;
pub(crate) mod outputs;
mod overview;
mod paint;
mod preference;
mod problems;
mod replies;
mod summary;
mod tables;
mod text;

#[cfg(feature = "cli")]
pub(crate) use annotations::annotations;
pub(crate) use caveats::Caveats;
#[cfg(feature = "cli")]
pub(crate) use failure::every_miss;
use failure::message;
pub(crate) use failure::messages;
#[cfg(feature = "cli")]
pub(crate) use figures::and_more;
pub(crate) use paint::{Colour, Paint};
pub(crate) use problems::{errors, warnings};
pub(crate) use summary::{brief_summary, summary};
pub(crate) use text::matrices;

use std::str::FromStr;

use crate::outcome::Outcome;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    Text,
    Json,
    Markdown,
    Junit,
    Html,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            "markdown" => Ok(Self::Markdown),
            "junit" => Ok(Self::Junit),
            "html" => Ok(Self::Html),
            _ => Err("use `text`, `json`, `markdown`, `junit` or `html`"),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Style {
    pub format: Format,
    /// Lists every case, in text and JSON.
    pub cases: bool,
    pub paint: Paint,
}

pub(crate) fn render(outcomes: &[Outcome], style: Style) -> String {
    match style.format {
        Format::Text if outcomes.iter().any(Outcome::is_look) => {
            look::render(outcomes, style.cases, style.paint)
        }
        Format::Text => text::render(outcomes, style.cases, style.paint),
        Format::Json => escape::json(&json::render(outcomes, style.cases)),
        Format::Markdown => markdown::render(outcomes),
        Format::Junit => junit::render(outcomes),
        Format::Html => html::render(outcomes),
    }
}
