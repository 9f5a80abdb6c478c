//! Whether a look finds what it asks for, among all the suites of a run.

use std::collections::BTreeSet;

use super::Chosen;
use crate::error::{Problem, listed, nearest};
use crate::run::look::{By, Look};
use crate::suite::Suite;

/// What the suites so far have for a look.
pub(crate) struct Survey<'a> {
    look: &'a Look,
    matched: BTreeSet<(By, &'a str)>,
    /// What may have been meant by a name that matches nothing.
    similar: BTreeSet<(By, String)>,
    has_cases: bool,
    without_last_run: Vec<String>,
    /// Of the suites that are left with no case.
    warnings: Vec<Problem>,
    /// About the last runs of those suites.
    doubts: Vec<Problem>,
}

impl<'a> Survey<'a> {
    pub fn new(look: &'a Look) -> Self {
        Self {
            look,
            matched: BTreeSet::new(),
            similar: BTreeSet::new(),
            has_cases: false,
            without_last_run: Vec::new(),
            warnings: Vec::new(),
            doubts: Vec::new(),
        }
    }

    pub fn add(&mut self, suite: &Suite, chosen: Chosen) {
        for by in By::ALL {
            let typed = self.look.typed(by).iter();
            for matches in typed.flat_map(|typed| by.matches(typed, &suite.cases)) {
                let known = || suite.cases.iter().flat_map(|case| by.names(case));
                if matches.cases.is_empty() {
                    self.similar.extend(similar(matches.name, known).map(|it| (by, it.into())));
                } else {
                    self.matched.insert((by, matches.name));
                }
            }
        }
        self.has_cases |= !chosen.is_empty();
        self.without_last_run.extend(chosen.lacks_last_run.then(|| suite.found.name.clone()));
        if chosen.is_empty() {
            let of_suite = |it: Problem| Problem {
                message: format!("in `{}`, {}", suite.found.name, it.message),
                ..it
            };
            self.warnings.extend(chosen.warnings.into_iter().map(of_suite));
            self.doubts.extend(chosen.doubt.map(of_suite));
        }
    }

    /// Why the look is refused, or else what it passes over.
    pub fn conclude(mut self) -> Result<Vec<Problem>, Problem> {
        By::ALL.into_iter().find_map(|by| self.unmatched(by)).map_or(Ok(()), Err)?;
        if !self.without_last_run.is_empty() {
            let message = format!("no last run of {} is kept", listed(&self.without_last_run));
            let help = "run the whole suite first, without `--failed` and `--replay`";
            self.warnings.insert(0, Problem::new(message).help(help));
        }
        if self.has_cases {
            return Ok([self.warnings, self.doubts].concat());
        }
        let Look { only, tags, failed, .. } = self.look;
        let refusal = self.warnings.into_iter().next().unwrap_or_else(|| match failed {
            true if only.is_empty() && tags.is_empty() => {
                Problem::new("no case errored, got worse or missed an assertion in the last run")
                    .help("name cases with `--only ID`, or leave out `--failed`")
            }
            _ => Problem::new("no case is chosen by all of these options at once")
                .help("a case must meet each of `--only`, `--tag` and `--failed` that is given"),
        });
        Err(match self.doubts.into_iter().next() {
            Some(doubt) => {
                Problem { message: format!("{}; {}", refusal.message, doubt.message), ..doubt }
            }
            None => refusal,
        })
    }

    fn unmatched(&self, by: By) -> Option<Problem> {
        let mut names = self.look.typed(by).iter().flat_map(|it| it.split(',')).map(str::trim);
        let name = names.find(|&name| !self.matched.contains(&(by, name)))?;
        let known = || self.similar.iter().filter(|it| it.0 == by).map(|it| it.1.as_str());
        let (what, help) = match by {
            By::Id => ("id", "give a case's `id` as reports show it, or a glob like 'refund-*'"),
            By::Tag => ("tag", "give one of the `tags` of a case, or a glob like 'billing-*'"),
        };
        let help = similar(name, known).map_or(help.into(), |it| format!("did you mean `{it}`?"));
        Some(Problem::new(format!("no case has the {what} `{name}`")).help(help))
    }
}

fn similar<'k, I: Iterator<Item = &'k str>>(name: &str, known: impl Fn() -> I) -> Option<&'k str> {
    nearest(name, known()).or_else(|| known().find(|it| !name.is_empty() && it.contains(name)))
}
