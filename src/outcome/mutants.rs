//! What a suite made of wrong replies.

use serde::{Deserialize, Serialize};

use crate::case::{CompactReply, Spend};
use crate::error::Place;
use crate::mutant::Kind;
use crate::setting::choice;
use crate::stats::Fixed;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Mutation {
    /// Where the good replies came from, in words that follow "from".
    pub origin: String,
    /// The share of the mutants that must be caught.
    pub min: Fixed,
    /// The cases that have a good reply, in the order of the suite.
    pub cases: Vec<MutatedCase>,
    /// The id of each other case, and why it has none.
    pub without_good_reply: Vec<(String, String)>,
    /// What each metric made of the mutants that it scored.
    pub by_metric: Vec<(String, Catches)>,
    /// For each kind that needs English, how many replies it passed over.
    pub not_english: Vec<(Kind, usize)>,
    pub judge: Spend,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MutatedCase {
    pub id: String,
    pub place: Place,
    /// The good reply that the mutants were made from.
    pub reply: CompactReply,
    pub mutants: Vec<MutantOutcome>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct MutantOutcome {
    pub kind: Kind,
    pub reply: CompactReply,
    pub fate: Fate,
    /// The names of the metrics that caught it.
    pub caught_by: Vec<String>,
    /// Why it is unjudged, or the error that it caused.
    pub error: Option<String>,
    /// An item for `assert` that holds for the case's good replies, and not for this.
    pub suggestion: Option<String>,
    /// A rubric to suggest when no fact tells the mutant from the reply. No judge has tried it.
    pub rubric: Option<String>,
}

choice! {
    pub(crate) enum Fate {
        Caught = "caught",
        Missed = "missed",
        /// Only a judge could catch it, and gave no verdict.
        Unjudged = "unjudged",
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Catches {
    pub caught: usize,
    pub missed: usize,
    pub unjudged: usize,
}

impl Catches {
    pub fn add(&mut self, fate: Fate) {
        match fate {
            Fate::Caught => self.caught += 1,
            Fate::Missed => self.missed += 1,
            Fate::Unjudged => self.unjudged += 1,
        }
    }

    pub fn total(self) -> usize {
        self.caught + self.missed + self.unjudged
    }

    /// The share that was caught, rounded down. It is 0 if there is no mutant.
    pub fn share(self) -> Fixed {
        Fixed(self.caught as i64 * Fixed::ONE.0 / self.total().max(1) as i64)
    }
}

impl MutantOutcome {
    pub fn is_wrong(&self) -> bool {
        self.kind != Kind::Harmless
    }

    pub fn got_through(&self) -> bool {
        self.is_wrong() && self.fate != Fate::Caught
    }
}

impl Mutation {
    pub fn mutants(&self) -> impl Iterator<Item = (&MutatedCase, &MutantOutcome)> {
        self.cases.iter().flat_map(|case| case.mutants.iter().map(move |mutant| (case, mutant)))
    }

    fn count(&self, counts: impl Fn(&MutantOutcome) -> bool) -> Catches {
        let mut catches = Catches::default();
        self.mutants().filter(|(_, it)| counts(it)).for_each(|(_, it)| catches.add(it.fate));
        catches
    }

    /// Counts all but the harmless mutants.
    pub fn catches(&self) -> Catches {
        self.count(MutantOutcome::is_wrong)
    }

    pub fn by_kind(&self) -> impl Iterator<Item = (Kind, Catches)> {
        let all = Kind::ALL.map(|kind| (kind, self.count(|it| it.kind == kind)));
        all.into_iter().filter(|(_, catches)| catches.total() > 0)
    }

    /// The ids of the cases that missed every wrong mutant.
    pub fn catching_nothing(&self) -> Vec<&str> {
        let catches_nothing = |case: &&MutatedCase| {
            let mut wrong = case.mutants.iter().filter(|it| it.is_wrong()).peekable();
            wrong.peek().is_some() && wrong.all(|it| it.fate == Fate::Missed)
        };
        self.cases.iter().filter(catches_nothing).map(|case| case.id.as_str()).collect()
    }

    pub fn passes(&self) -> bool {
        let catches = self.catches();
        catches.total() > 0 && catches.share() >= self.min
    }
}
