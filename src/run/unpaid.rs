//! This module gets a suite's results without paying for a run.

use super::cassette::CassetteStage;
use super::last_run::{LastRuns, is_kept};
use super::{Options, pipeline};
use crate::against::RefGate;
use crate::error::{Problem, Problems};
use crate::outcome::Outcome;
use crate::suite::{self, Found, Registry, Suite};

pub(crate) struct UnpaidRun {
    pub outcome: Outcome,
    /// This names the run, in words that follow "from".
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub origin: String,
}

impl UnpaidRun {
    /// Returns the suite's last whole run if it has had one, or a new run if its runs are not kept.
    pub fn of(
        found: &Found,
        last_runs: &LastRuns,
        prints_page: bool,
    ) -> Result<Option<Self>, Problems> {
        // A suite that is being edited, and does not load, still has its last run.
        match suite::load(found, Registry::Unknown).ok().filter(|suite| !is_kept(suite)) {
            Some(suite) => Self::run_again(suite, prints_page).map(Some),
            None => Ok(Self::last(found, last_runs)?),
        }
    }

    pub fn last(found: &Found, last_runs: &LastRuns) -> Result<Option<Self>, Problem> {
        let Some(run) = last_runs.find(found) else { return Ok(None) };
        let files = [("suite", found.path.clone()), ("baseline", found.store().snapshot)];
        let newer = files.iter().filter(|(_, file)| run.is_older_than(file)).map(|(what, _)| *what);
        let since = match newer.collect::<Vec<_>>().join(" and the ") {
            none if none.is_empty() => none,
            what => format!(", before the {what} last changed"),
        };
        let origin = format!("the last run, {}{since}", run.when());
        Ok(Some(Self { outcome: run.outcome(found)?, origin }))
    }

    /// The suite must be free to run.
    pub fn run_again(suite: Suite, prints_page: bool) -> Result<Self, Problems> {
        // A folder of its own leaves the last run as it is.
        let scratch = tempfile::tempdir().map_err(|error| {
            Problem::new(format!("cannot make a temporary folder: {error}")).help("check TMPDIR")
        })?;
        let options = Options { prints_page, ..Options::plain(scratch.path().into()) };
        let mut cassette = CassetteStage::new(&options);
        let ran = pipeline::run(suite, RefGate::default(), None, &mut cassette, &options)?;
        let outcome = Outcome { cassette: cassette.outcome, ..ran.outcome };
        Ok(Self { outcome, origin: "a run just now, which wrote nothing".into() })
    }
}
