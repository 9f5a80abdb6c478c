//! Why a score is what it is, where the output alone does not show it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Note {
    Text(String),
    /// How a reply's tool calls differ from the expected ones.
    Calls(Box<[(Sign, String)]>),
    Assertions(Box<[Missed]>),
}

/// What a line of a diff of tool calls holds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Sign {
    Reason,
    Expected,
    Called,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Missed {
    /// The assertion's position among those of its case.
    pub position: usize,
    /// The assertion's text and place.
    pub label: String,
    pub reason: Option<String>,
}

impl Note {
    /// Every text in the note, so that secrets can be hidden in them.
    pub fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Text(text) => vec![text],
            Self::Calls(lines) => lines.iter_mut().map(|(_, text)| text).collect(),
            Self::Assertions(missed) => missed
                .iter_mut()
                .flat_map(|it| it.reason.iter_mut().chain([&mut it.label]))
                .collect(),
        }
    }
}

impl Sign {
    pub fn before(self, text: &str) -> String {
        match self {
            Self::Reason => text.into(),
            Self::Expected => format!("- {text}"),
            Self::Called => format!("+ {text}"),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |Missed { label, reason, .. }: &Missed| match reason {
            Some(reason) => format!("{label} does not hold: {reason}"),
            None => format!("{label} does not hold"),
        };
        let lines: Vec<String> = match self {
            Self::Text(text) => return f.write_str(text),
            Self::Calls(lines) => lines.iter().map(|(sign, text)| sign.before(text)).collect(),
            Self::Assertions(missed) => missed.iter().map(line).collect(),
        };
        f.write_str(&lines.join("\n"))
    }
}
