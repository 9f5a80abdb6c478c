//! libtest's command line. `cargo test` hands the same one to every test binary, so this takes all
//! of it, including what libtest-mimic would refuse.

use libtest_mimic::{Arguments, ColorSetting};

use crate::report::Colour;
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

#[derive(Clone)]
pub(super) struct Selection {
    filters: Vec<String>,
    skips: Vec<String>,
    /// The rest, with no filter or skip.
    pub flags: Arguments,
}

impl Selection {
    /// Like libtest, this ends the process on `--help` or an unknown flag.
    pub fn parse(arguments: impl IntoIterator<Item = String>) -> Self {
        let (mut filters, mut skips, mut passed) =
            (Vec::new(), Vec::new(), vec!["evals".to_owned()]);
        let (mut arguments, mut is_quiet) = (arguments.into_iter(), false);
        while let Some(argument) = arguments.next() {
            let (name, attached) = argument
                .split_once('=')
                .map_or((argument.as_str(), None), |(name, value)| (name, Some(value)));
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
        let matches = |pattern: &String| {
            if self.flags.exact { test == pattern } else { test.contains(pattern) }
        };
        (self.filters.is_empty() || self.filters.iter().any(matches))
            && !self.skips.iter().any(matches)
    }

    /// Selects the `load` test of a broken suite wherever one of the tests that it lacks could have
    /// been selected: `cargo test regression` must not pass because the suite has a typo.
    pub fn stand_in(&mut self, suite: &Found, load_test: &str) -> bool {
        let of_suite = format!("{}::", plain(&suite.name));
        // The names of its metrics and cases are somewhere in its text.
        let text = std::fs::read_to_string(&suite.path).unwrap_or_default();
        let could_select = |filter: &String| {
            filter.starts_with(&of_suite)
                || (!self.flags.exact && text.contains(filter.as_str()))
                || (!self.flags.exact
                    && Test::KINDS.iter().any(|kind| {
                        filter.trim_start_matches(':').split("::").next() == Some(kind)
                    }))
        };
        if self.filters.iter().any(could_select) {
            self.filters.push(load_test.into());
        }
        self.selects(load_test)
    }

    /// Whether any test of this suite could be selected, so that `--exact` loads no other.
    pub fn may_select_from(&self, suite: &str) -> bool {
        let is_of_suite =
            |filter: &String| filter.strip_prefix(suite).is_some_and(|rest| rest.starts_with("::"));
        !self.flags.exact || self.filters.is_empty() || self.filters.iter().any(is_of_suite)
    }

    /// The one test that is asked for by its whole name, as nextest does.
    pub fn only_test(&self) -> Option<&str> {
        let [only] = self.filters.as_slice() else { return None };
        (self.flags.exact && !self.flags.list && self.selects(only)).then_some(only)
    }

    pub fn colour(&self) -> Colour {
        match self.flags.color {
            Some(ColorSetting::Always) => Colour::Always,
            Some(ColorSetting::Never) => Colour::Never,
            Some(ColorSetting::Auto) | None => Colour::Auto,
        }
    }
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
        assert_eq!(selection.colour(), Colour::Never);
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
