//! These options make a run a look at some cases, and no gate.

use glob::Pattern;

use crate::case::Case;
use crate::commands::argument;

/// A case is chosen if it passes each of `only`, `tags` and `failed` that is given.
#[derive(Debug, Clone, Default)]
pub(crate) struct Look {
    /// Each item here and in `tags` is one name, or a list of names and globs with commas between them.
    pub only: Vec<String>,
    pub tags: Vec<String>,
    pub failed: bool,
    pub replay: bool,
}

/// `--only` goes by ids, and `--tag` by tags.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum By {
    Id,
    Tag,
}

/// This holds one id, tag or glob, and the positions of a suite's cases that it matches.
pub(super) struct Matches<'a> {
    pub name: &'a str,
    pub cases: Vec<usize>,
}

impl Look {
    /// Names one of the options that were given, or returns `None` if none was.
    pub fn option(&self) -> Option<&'static str> {
        [
            (!self.only.is_empty(), "`--only` (EVALGATE_ONLY)"),
            (!self.tags.is_empty(), "`--tag` (EVALGATE_TAG)"),
            (self.failed, "`--failed` (EVALGATE_FAILED)"),
            (self.replay, "`--replay` (EVALGATE_REPLAY)"),
        ]
        .into_iter()
        .find_map(|(is_given, option)| is_given.then_some(option))
    }

    /// Writes the look as variables that can stand before a shell command.
    pub(super) fn as_variables(&self) -> String {
        let list = |name, values: &[String]| {
            (!values.is_empty()).then(|| format!("{name}={}", argument(&values.join(","))))
        };
        let variables = [
            list("EVALGATE_ONLY", &self.only),
            list("EVALGATE_TAG", &self.tags),
            self.failed.then(|| "EVALGATE_FAILED=1".into()),
            self.replay.then(|| "EVALGATE_REPLAY=1".into()),
        ];
        variables.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    pub fn takes_every_case(&self) -> bool {
        self.only.is_empty() && self.tags.is_empty() && !self.failed
    }

    pub(super) fn typed(&self, by: By) -> &[String] {
        match by {
            By::Id => &self.only,
            By::Tag => &self.tags,
        }
    }
}

impl By {
    pub const ALL: [Self; 2] = [Self::Id, Self::Tag];

    /// A turn also goes by the id of its conversation.
    pub fn names(self, case: &Case) -> impl Iterator<Item = &str> {
        let conversation = case.turn().and_then(|_| case.id.rsplit_once('/')).map(|(id, _)| id);
        let ids = [case.id.as_str()].into_iter().chain(conversation);
        let tags = case.tags.iter().map(String::as_str);
        ids.filter(move |_| self == Self::Id).chain(tags.filter(move |_| self == Self::Tag))
    }

    /// An exact id or tag is taken literally, even if it holds commas or wildcards.
    pub fn matches<'a>(self, typed: &'a str, cases: &[Case]) -> Vec<Matches<'a>> {
        let positions = |fits: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..cases.len()).filter(|&case| self.names(&cases[case]).any(fits)).collect()
        };
        let called = |name: &str| Some(positions(&|own| own == name)).filter(|it| !it.is_empty());
        let globbed = |name: &str| {
            Pattern::new(name).map(|glob| positions(&|own| glob.matches(own))).unwrap_or_default()
        };
        let whole = called(typed);
        let matches = |name: &'a str| Matches {
            name,
            cases: whole.clone().or_else(|| called(name)).unwrap_or_else(|| globbed(name)),
        };
        typed.split(',').map(str::trim).map(matches).collect()
    }
}
