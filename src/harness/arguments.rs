//! libtest's command line. `cargo test` hands the same one to every test binary, so this takes all
//! of it, including what libtest-mimic would refuse.

use std::io::IsTerminal;

use libtest_mimic::{Arguments, ColorSetting};

use crate::report::{Colour, Paint};
use crate::suite::{Found, Test};
use crate::text::plain;

/// Flags that change nothing here. Those in the second list take a value.
const IDLE_FLAGS: [&str; 8] = [
    "--no-capture",
    "--nocapture",
    "--fail-fast",
    "--exclude-should-panic",
    "--force-run-in-process",
    "--report-time",
    "--ensure-time",
    "--shuffle",
];
const IDLE_OPTIONS: [&str; 3] = ["--shuffle-seed", "--test-threads", "-Z"];
const PASSED_OPTIONS: [&str; 3] = ["--color", "--format", "--logfile"];

pub(super) struct Selection {
    filters: Vec<String>,
    skips: Vec<String>,
    /// The other arguments. They hold no filter or skip.
    pub flags: Arguments,
}

impl Selection {
    /// Like libtest, this ends the process on `--help` or an unknown flag.
    pub fn parse(arguments: impl IntoIterator<Item = String>) -> Self {
        let (mut filters, mut skips, mut passed) =
            (Vec::new(), Vec::new(), vec!["evals".to_owned()]);
        let (mut arguments, mut is_quiet) = (arguments.into_iter(), false);
        while let Some(argument) = arguments.next() {
            let (name, attached) = argument.split_once('=').unzip();
            let name = name.unwrap_or(&argument);
            let mut value = || attached.map(String::from).or_else(|| arguments.next());
            match name {
                "--" => filters.extend(arguments.by_ref()),
                "-q" | "--quiet" => is_quiet = true,
                "--skip" => skips.extend(value()),
                _ if IDLE_OPTIONS.contains(&name) => drop(value()),
                _ if IDLE_FLAGS.contains(&name) || name.starts_with("-Z") => {}
                _ if PASSED_OPTIONS.contains(&name) => {
                    passed.retain(|earlier| !earlier.starts_with(name));
                    passed.push(value().map_or(name.into(), |value| format!("{name}={value}")));
                }
                _ if !name.starts_with('-') => filters.push(argument),
                _ if passed.contains(&argument) => {}
                _ => passed.push(argument),
            }
        }
        let mut flags = Arguments::from_iter(passed);
        flags.quiet = is_quiet && flags.format.is_none();
        // Suites have threads of their own; all that is left to libtest-mimic is to print results.
        flags.test_threads = Some(1);
        Self { filters, skips, flags }
    }

    pub fn selects(&self, test: &str) -> bool {
        self.selects_or_stands_in(test, false)
    }

    fn matches(&self, test: &str, pattern: &str) -> bool {
        if self.flags.exact { test == pattern } else { test.contains(pattern) }
    }

    /// A test that `stands_in` for one that a filter could have selected is selected itself:
    /// `cargo test regression` must not pass because the suite has a typo.
    pub fn selects_or_stands_in(&self, test: &str, stands_in: bool) -> bool {
        let matches = |pattern: &String| self.matches(test, pattern);
        let is_named = self.filters.is_empty() || self.filters.iter().any(matches);
        (is_named || (stands_in && !self.flags.list)) && !self.skips.iter().any(matches)
    }

    /// Whether a filter could select a test of a suite that did not load.
    pub fn could_select_from(&self, suite: &Found) -> bool {
        let name = plain(&suite.name);
        if self.flags.exact {
            return self.may_select_from(&name);
        }
        // The names of its metrics and cases are somewhere in its text.
        let text = std::fs::read_to_string(&suite.path).unwrap_or_default();
        self.filters.iter().any(|filter| text.contains(filter) || could_match(filter, &name))
    }

    /// Whether a filter could select any test, when discovery found `suites` and then failed.
    pub fn could_select_any(&self, suites: &[Found]) -> bool {
        let names_a_kind =
            |filter: &String| filter.split("::").any(|part| Test::KINDS.contains(&part));
        self.filters.iter().any(names_a_kind)
            || suites.iter().any(|suite| self.could_select_from(suite))
    }

    /// Whether any test of this suite could be selected, so that `--exact` loads no other.
    pub fn may_select_from(&self, suite: &str) -> bool {
        let is_of_suite =
            |filter: &String| filter.strip_prefix(suite).is_some_and(|rest| rest.starts_with("::"));
        !self.flags.exact || self.filters.is_empty() || self.filters.iter().any(is_of_suite)
    }

    /// The filters that select none of `tests`.
    pub fn idle_filters<'a>(
        &self,
        tests: impl Iterator<Item = &'a str> + Clone,
    ) -> impl Iterator<Item = &str> {
        let filters = self.filters.iter().map(String::as_str);
        filters.filter(move |filter| !tests.clone().any(|test| self.matches(test, filter)))
    }

    /// The one test that is to run, if it is asked for by its whole name, as nextest does.
    pub fn only_test(&self) -> Option<&str> {
        let [only] = self.filters.as_slice() else { return None };
        let Arguments { exact, list, bench, .. } = self.flags;
        (exact && !list && !bench && self.selects(only)).then_some(only)
    }

    pub fn paint(&self, stream: &impl IsTerminal) -> Paint {
        let colour = match self.flags.color {
            Some(ColorSetting::Always) => Colour::Always,
            Some(ColorSetting::Never) => Colour::Never,
            Some(ColorSetting::Auto) | None => Colour::Auto,
        };
        Paint::new(colour, stream)
    }
}

/// Whether `filter` could be part of `<suite>::<kind>::<subject>`, other than the subject alone.
fn could_match(filter: &str, suite: &str) -> bool {
    Test::KINDS.iter().any(|kind| {
        let start = format!("{suite}::{kind}");
        let runs_into_subject = |(end, _)| start.ends_with(&filter[..end]);
        start.contains(filter) || filter.match_indices("::").any(runs_into_subject)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Selection {
        Selection::parse(line.split(' ').map(String::from))
    }

    #[test]
    fn any_filter_selects_and_any_skip_deselects() {
        let selection = parse("run snapshot --skip slow --skip=old");
        let selected = ["a::run", "a::snapshot", "a::case::x", "slow::run", "old::run"]
            .map(|test| selection.selects(test));
        assert_eq!(selected, [true, true, false, false, false]);
    }

    #[test]
    fn the_value_of_an_option_is_no_filter() {
        let selection = parse(
            "-q -q --test-threads 0 --color never -Z unstable-options --no-capture --shuffle-seed 7 --exact --exact",
        );
        assert!(selection.selects("anything") && selection.flags.quiet);
        assert_eq!(selection.flags.color, Some(ColorSetting::Never));
    }

    #[test]
    fn a_filter_could_match_wherever_it_overlaps_the_suite_or_a_kind_of_test() {
        let could = ["faq::regression", "regr", "q::case::x", "case::x", "::snapshot", "::x"];
        assert_eq!(could.map(|filter| could_match(filter, "help/faq")), [true; 6]);
        let could_not = ["other::regression", "parser::tests", "parses_dates"];
        assert_eq!(could_not.map(|filter| could_match(filter, "help/faq")), [false; 3]);
    }

    #[test]
    fn an_exact_name_rules_out_the_other_suites() {
        let selection = parse("--exact faq::case::a=b");
        assert_eq!(
            ["faq", "fa", "faq2"].map(|suite| selection.may_select_from(suite)),
            [true, false, false]
        );
        assert_eq!(selection.only_test(), Some("faq::case::a=b"));
    }
}
