//! Text and JSON with `{{input}}`, `{{input.field}}` and `{{id}}` in them.
//!
//! A template is split once, at load, so nothing that is filled in is ever read as a placeholder.

mod json;
mod marks;

pub(crate) use json::JsonTemplate;
#[cfg(feature = "cli")]
pub(crate) use marks::escaped;
pub(crate) use marks::{Mark, how_to_escape, marks, unknown_placeholder};

use std::borrow::Cow;

use regex::regex;

use super::{Secrets, percent};
use crate::case::Request;
use crate::document::Node;
use crate::error::{Place, Problem, Problems};
use crate::setting::Setting;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Placeholder {
    Id,
    Input,
    /// The conversation so far, in JSON.
    Messages,
    Field(String),
}

impl Placeholder {
    fn parse(name: &str, place: &Place) -> Result<Self, Problem> {
        match (name, name.strip_prefix("input.")) {
            ("id", _) => Ok(Self::Id),
            ("input", _) => Ok(Self::Input),
            ("messages", _) => Ok(Self::Messages),
            (_, Some(field)) => Ok(Self::Field(field.into())),
            _ => {
                let known = "`{{input}}`, `{{input.field}}`, `{{messages}}` or `{{id}}`, as a target sees nothing else of a case";
                Err(unknown_placeholder(name, known, place))
            }
        }
    }

    fn text<'a>(&self, request: &'a Request) -> Cow<'a, str> {
        match self {
            Self::Id => request.id().into(),
            Self::Input => request.text().into(),
            Self::Messages => request.messages_json().into(),
            // A suite with a case that lacks the field does not load.
            Self::Field(name) => request.field(name).unwrap_or_default().into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Piece {
    Text(String),
    Placeholder(Placeholder),
    /// `${NAME}`, which is read only in a URL or a header, and is plain text elsewhere.
    Variable(String),
}

#[derive(Debug, Clone)]
pub(crate) struct Template {
    /// As typed.
    pub source: String,
    pub place: Place,
    pub(super) pieces: Vec<Piece>,
}

impl Template {
    pub fn parse(source: &str, place: &Place) -> Result<Self, Problem> {
        let mut pieces = Vec::new();
        let mut done = 0;
        for (span, mark) in marks(source) {
            add_text(&source[done..span.start], &mut pieces);
            pieces.push(match mark {
                Mark::Escaped(text) => Piece::Text(text.into()),
                Mark::Placeholder(name) => Piece::Placeholder(Placeholder::parse(
                    name,
                    &within(source, span.start, place),
                )?),
            });
            done = span.end;
        }
        add_text(&source[done..], &mut pieces);
        pieces.retain(|piece| !matches!(piece, Piece::Text(text) if text.is_empty()));
        Ok(Self { source: source.into(), place: place.clone(), pieces })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &Placeholder> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Placeholder(placeholder) => Some(placeholder),
            _ => None,
        })
    }

    /// Reads each `${NAME}`. `encode` gets its value, and the text before it.
    pub(super) fn with_variables(
        &self,
        secrets: &mut Secrets,
        encode: fn(String, &str) -> String,
    ) -> Result<Self, Problem> {
        let mut resolved = self.clone();
        let mut before = String::new();
        for piece in &mut resolved.pieces {
            if let Piece::Variable(name) = piece {
                *piece = Piece::Text(encode(secrets.read(name, &self.place)?, &before));
            }
            if let Piece::Text(text) = piece {
                before += text;
            }
        }
        Ok(resolved)
    }

    pub fn fill(&self, request: &Request) -> String {
        self.fill_with(|placeholder| placeholder.text(request))
    }

    pub(super) fn fill_url(&self, request: &Request) -> String {
        self.fill_with(|placeholder| percent::encoded(&placeholder.text(request)).into())
    }

    pub(super) fn fill_with<'a>(&self, value: impl Fn(&Placeholder) -> Cow<'a, str>) -> String {
        let mut filled = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => filled += text,
                Piece::Placeholder(placeholder) => filled += &value(placeholder),
                Piece::Variable(name) => filled.extend(["${", name, "}"]),
            }
        }
        filled
    }
}

/// Adds a text that has no placeholder, split at its variables.
fn add_text(text: &str, pieces: &mut Vec<Piece>) {
    let variable = regex!(r"\$\{([A-Za-z_][0-9A-Za-z_]*)\}");
    let mut variables = variable.captures_iter(text).map(|it| Piece::Variable(it[1].into()));
    for between in variable.split(text) {
        pieces.push(Piece::Text(between.into()));
        pieces.extend(variables.next());
    }
}

/// Where the offset `at` of a template stands. A template that is a whole file has lines of its own.
fn within(source: &str, at: usize, place: &Place) -> Place {
    let line = || source[..at].matches('\n').count() + 1;
    if place.line == 0 { place.at(line(), 0) } else { place.clone() }
}

impl Setting for Template {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self::parse(&String::read(node)?, &node.place)?)
    }
}
