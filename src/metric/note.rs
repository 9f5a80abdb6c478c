//! Why a score is what it is, where the output alone does not show it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::case::WrongCall;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Note {
    Text(String),
    /// How a reply's tool calls differ from the expected ones.
    Calls(Box<[DiffLine]>),
    Assertions(Box<[Missed]>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct DiffLine {
    pub sign: Sign,
    pub text: String,
    /// The calls that it is about.
    #[serde(default)]
    pub wrong_calls: Vec<WrongCall>,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrong_calls: Vec<WrongCall>,
}

impl Note {
    /// One line about these calls.
    pub fn of_calls(text: String, wrong_calls: Vec<WrongCall>) -> Self {
        Self::Calls([DiffLine { sign: Sign::Reason, text, wrong_calls }].into())
    }

    pub fn wrong_calls(&self) -> Vec<WrongCall> {
        match self {
            Self::Text(_) => Vec::new(),
            Self::Calls(lines) => lines.iter().flat_map(|it| it.wrong_calls.clone()).collect(),
            Self::Assertions(all) => all.iter().flat_map(|it| it.wrong_calls.clone()).collect(),
        }
    }

    /// Every text in the note, so that secrets can be hidden in them.
    pub fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Text(text) => vec![text],
            Self::Calls(lines) => lines.iter_mut().map(|line| &mut line.text).collect(),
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
            Self::Calls(lines) => lines.iter().map(|it| it.sign.before(&it.text)).collect(),
            Self::Assertions(missed) => missed.iter().map(line).collect(),
        };
        f.write_str(&lines.join("\n"))
    }
}
