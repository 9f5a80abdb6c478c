//! What became of a suite, and the status of each of its tests.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CassetteOutcome, Mutation, Partial, Purpose, Results};
use crate::cassette::Misses;
use crate::commands::Commands;
use crate::disk::{here_from_root, without_dots};
use crate::error::{Place, Problem, Problems, portable};
use crate::suite::{Found, MatrixEntry, Test};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub name: String,
    pub file: Place,
    pub entry: Option<MatrixEntry>,
    /// The path from the repository's root to the folder where it ran, which its own paths start from.
    #[serde(skip, default = "here_from_root")]
    pub project: PathBuf,
    pub commands: Commands,
    pub description: Option<String>,
    pub warnings: Vec<Problem>,
    pub tests: Vec<(Test, Status)>,
    pub state: State,
    pub written: Written,
    pub approval: Option<Approval>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cassette: Option<CassetteOutcome>,
    /// `None` for a whole run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<Partial>,
}

impl Outcome {
    pub fn new(found: Found, tests: Vec<Test>, state: State, written: Written) -> Self {
        let status = |test: &Test| match &state {
            State::Ignored => Status::Ignored,
            _ if *test == Test::Snapshot && matches!(written, Written::Failed(_)) => Status::Failed,
            State::Collected { .. } | State::Removed => Status::Passed,
            State::Measured(results) if results.passes(test) => Status::Passed,
            State::Mutated(mutation) if mutation.passes() => Status::Passed,
            State::NotLoaded(_)
            | State::NotMeasured(_)
            | State::Measured(_)
            | State::Mutated(_) => Status::Failed,
        };
        let tests = tests.into_iter().map(|test| (test.clone(), status(&test))).collect();
        Self {
            commands: found.commands(),
            name: found.name,
            file: Place::file(found.path),
            entry: found.entry,
            project: here_from_root(),
            approval: None,
            cassette: None,
            partial: None,
            description: None,
            warnings: Vec::new(),
            tests,
            state,
            written,
        }
    }

    pub fn path_from_root(&self, place: &Place) -> String {
        portable(&without_dots(&self.project.join(place.path())))
    }

    pub fn entry_name(&self) -> Option<&str> {
        self.entry.as_ref().map(|entry| entry.name.as_str())
    }

    /// Keeps only the tests that some of the cases can decide, and takes the outcome out of its matrix.
    pub fn of_subset(mut self, partial: Partial) -> Self {
        if partial.is_look() {
            let passes = self.results().is_some_and(|it| partial.faults(it).next().is_none());
            self.tests = vec![(Test::Look, if passes { Status::Passed } else { Status::Failed })];
        } else if partial.purpose == Purpose::AgreementTests {
            self.tests.retain(|it| matches!(it.0, Test::Agreement(_)));
        } else {
            self.tests
                .retain(|it| matches!(&it.0, Test::Case(id) if !partial.unchosen.contains(id)));
        }
        Self { partial: Some(partial), entry: None, ..self }
    }

    pub fn is_look(&self) -> bool {
        self.partial.as_ref().is_some_and(Partial::is_look)
    }

    pub fn is_of_agreement(&self) -> bool {
        self.partial.as_ref().is_some_and(|it| it.purpose == Purpose::AgreementTests)
    }

    pub fn passed(&self) -> bool {
        self.failures().next().is_none()
    }

    pub fn failures(&self) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(|(_, status)| *status == Status::Failed).map(|(test, _)| test)
    }

    /// The requests for whose lack nothing was measured.
    pub fn misses(&self) -> Option<&Misses> {
        self.cassette.as_ref()?.misses.as_ref()
    }

    pub fn mutation(&self) -> Option<&Mutation> {
        if let State::Mutated(mutation) = &self.state { Some(mutation) } else { None }
    }

    pub fn results(&self) -> Option<&Results> {
        match &self.state {
            State::Measured(results) => Some(results),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Status {
    Passed,
    Failed,
    Ignored,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum State {
    NotLoaded(Problems),
    /// The suite is live, and live suites were not asked for.
    Ignored,
    /// One shard's replies were written, and nothing was scored.
    Collected {
        replies: usize,
    },
    /// The branch removed it, with approval.
    Removed,
    /// The target could not be started, or failed so often that the run was stopped.
    NotMeasured(Problems),
    Measured(Box<Results>),
    /// Its checks were tried on wrong replies.
    Mutated(Box<Mutation>),
}

/// A suite that `--approve` takes out from under the ref's gate.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Approval {
    /// The ref's name.
    pub against: String,
    /// What needed the approval, and how far each value has moved.
    pub waived: Vec<String>,
}

/// What the run did about the baseline.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Written {
    Nothing,
    Proposed,
    Recorded,
    /// It would have proposed, but this is CI, or `INSTA_UPDATE=no`.
    Withheld,
    /// As `Withheld`, but the proposal is in the report folder.
    Exported,
    /// The `run` test failed, and such a run is never stored.
    Refused,
    Failed(Problem),
}
