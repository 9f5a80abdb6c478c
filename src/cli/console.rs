//! What a command prints, and the code that it exits with.

use std::io::{self, Write};

use crate::error::{Problem, Problems};
use crate::report::{Paint, errors};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Passed = 0,
    Failed = 1,
    Unusable = 2,
}

/// The two output streams.
#[derive(Clone, Copy)]
pub(super) struct Console {
    pub out: Paint,
    pub err: Paint,
}

impl Console {
    /// A reader that has left, as `head` does, changes no verdict. A full disk is an error.
    pub fn print(self, text: &str) -> Result<(), Problem> {
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Problem::new(format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        }
    }

    pub fn note(self, text: &str) {
        drop(io::stderr().write_all(text.as_bytes()));
    }

    /// A warning that has no place starts with `subject`.
    pub fn warn(self, subject: &str, problems: &[Problem]) {
        self.note(&crate::report::warnings(subject, problems, self.err));
    }

    pub fn complain(self, problems: &Problems) {
        self.note(&(errors(problems, self.err) + "\n"));
    }
}
