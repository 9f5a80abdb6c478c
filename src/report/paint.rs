//! Colour for terminals.

use std::fmt::Display;
use std::io::IsTerminal;

use owo_colors::{OwoColorize, Style};

use crate::error::Place;
use crate::text::plain;

/// The `--color` flag.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Colour {
    #[default]
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Paint(bool);

impl Paint {
    pub const NONE: Self = Self(false);

    pub fn new(colour: Colour, stream: &impl IsTerminal) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        Self(match colour {
            Colour::Always => true,
            Colour::Never => false,
            Colour::Auto if variable("NO_COLOR").is_some() => false,
            Colour::Auto if variable("CLICOLOR_FORCE").is_some_and(|value| value != "0") => true,
            Colour::Auto => {
                stream.is_terminal() && variable("TERM").is_none_or(|terminal| terminal != "dumb")
            }
        })
    }

    fn with(self, style: Style, text: impl Display) -> String {
        if self.0 { text.style(style).to_string() } else { text.to_string() }
    }

    pub fn bad(self, text: impl Display) -> String {
        self.with(Style::new().red().bold(), text)
    }

    pub fn good(self, text: impl Display) -> String {
        self.with(Style::new().green(), text)
    }

    pub fn caution(self, text: impl Display) -> String {
        self.with(Style::new().yellow().bold(), text)
    }

    pub fn strong(self, text: impl Display) -> String {
        self.with(Style::new().bold(), text)
    }

    pub fn faint(self, text: impl Display) -> String {
        self.with(Style::new().dimmed(), text)
    }

    /// A name, and after it the place where it is written.
    pub fn named(self, name: &str, place: &Place) -> String {
        format!("{} {}", self.strong(name), self.faint(format!("({})", plain(&place.to_string()))))
    }

    /// A labelled line under the heading of a case.
    pub fn field(self, label: &str, text: &str) -> String {
        format!("    {}  {text}", self.faint(format!("{label:8}")))
    }

    /// `words` on a list that was cut short, and after them the way to see all of it.
    pub fn with_how_to_list(self, words: &str) -> String {
        format!("{words}: {}", self.action("add --cases, or set EVALGATE_CASES=1"))
    }

    /// Marks a command to type, or advice to follow.
    pub fn action(self, text: impl Display) -> String {
        self.with(Style::new().cyan(), text)
    }
}
