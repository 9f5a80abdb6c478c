//! The two front ends describe a run with these options.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::ask::{Finished, Shard, ShardFolder};
use super::last_run::LastRuns;
use super::look::Look;
use crate::against::Reference;
use crate::baseline::Update;
use crate::cassette::Mode;
use crate::commands::CargoTest;
use crate::error::{Problem, portable};
use crate::suite::Search;

const CACHE_DIR: &str = "EVALGATE_CACHE_DIR";

/// These are the options as they were given, by flags or by `EVALGATE_*` variables.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flags {
    pub accept: bool,
    pub live: bool,
    pub cassette: Option<Mode>,
    pub resume: bool,
    pub shard: Option<Shard>,
    pub out: Option<PathBuf>,
    pub from: Option<PathBuf>,
    pub against: Option<String>,
    pub approve: Vec<String>,
    pub report_dir: Option<PathBuf>,
    pub look: Look,
    pub mutants: bool,
}

/// These options have been checked to go together.
pub(crate) struct Options {
    pub update: Update,
    pub live: bool,
    pub cassette: Mode,
    pub replies: ReplySource,
    /// The run only collects this shard's replies, into this folder.
    pub collect: Option<(Shard, PathBuf)>,
    pub against: Option<Reference>,
    /// These suites keep their own snapshots and rules in spite of `against`.
    pub approved: Vec<String>,
    pub report_dir: Option<PathBuf>,
    /// The front end is to print the HTML report.
    pub prints_page: bool,
    /// This finds the test that runs a suite, from its name and file. The binary has none.
    pub cargo_test: Option<fn(&str, &Path) -> CargoTest>,
    /// The run is a look at some cases, and no gate.
    pub look: Option<Look>,
    /// The run tries wrong replies on each suite, and calls no target that is paid for.
    pub mutants: bool,
    pub last_runs: LastRuns,
    /// This is the cache folder.
    pub scratch: PathBuf,
    pub finished: Finished,
}

#[derive(Debug, Clone)]
pub(crate) enum ReplySource {
    Fresh,
    /// The journal of a run that was cut short gives its replies, and the rest are asked afresh.
    Resume,
    /// The shards in this folder give all the replies, and no call is made.
    From(ShardFolder),
}

impl Options {
    /// Tells whether the run collects a shard, or judges those that were collected.
    pub(super) fn is_sharded(&self) -> bool {
        self.collect.is_some() || matches!(self.replies, ReplySource::From(_))
    }

    /// Makes options that follow no flag or variable, and write only to `scratch`.
    pub(super) fn plain(scratch: PathBuf) -> Self {
        Self {
            update: Update::Nothing,
            live: false,
            cassette: Mode::default(),
            replies: ReplySource::Fresh,
            collect: None,
            against: None,
            approved: Vec::new(),
            report_dir: None,
            prints_page: false,
            cargo_test: None,
            look: None,
            mutants: false,
            last_runs: LastRuns::new(scratch.clone(), None),
            scratch,
            finished: Finished::default(),
        }
    }

    /// A look, or a run of mutants, has one test in the place of a suite's usual ones.
    pub fn has_one_test(&self) -> bool {
        self.look.is_some() || self.mutants
    }

    /// Tells whether a gate may leave out the cases that its selected tests do not need.
    pub fn allow_a_subset(&self) -> bool {
        matches!(self.update, Update::Nothing | Update::Propose)
            && matches!(self.replies, ReplySource::Fresh)
            && !self.has_one_test()
            && self.collect.is_none()
            && self.against.is_none()
            && self.report_dir.is_none()
    }
}

impl Flags {
    /// Returns the look that flags and variables ask for, if any.
    pub fn look(&self) -> Result<Option<Look>, Problem> {
        let list = |given: &[String], name| match given {
            [] => or_variable(None, name).map(Vec::from_iter),
            given => Ok(given.to_vec()),
        };
        let look = Look {
            only: list(&self.look.only, "EVALGATE_ONLY")?,
            tags: list(&self.look.tags, "EVALGATE_TAG")?,
            failed: self.look.failed || switch("EVALGATE_FAILED")?,
            replay: self.look.replay || switch("EVALGATE_REPLAY")?,
        };
        Ok(look.option().is_some().then_some(look))
    }

    /// A look must never stand in for a gate, nor touch what a whole run has left.
    fn refuse_to_gate(&self, look: &str) -> Result<(), Problem> {
        if Update::is_in_ci() {
            return Err(Problem::new(format!("{look} is no gate, so it is refused under `CI`"))
                .help("leave it out, and run the whole suite"));
        }
        // Its variable may be set for every run, and is passed over.
        let folder = self.report_dir.as_ref().map(|_| "`--report-dir`");
        let Some(other) = self.option_of_a_gate().or(folder) else { return Ok(()) };
        Err(Problem::new(format!("{look} is no gate, so it does not go with {other}"))
            .help("leave out one of the two"))
    }

    /// Names a given option that is about a baseline, or about calls to the target.
    fn option_of_a_gate(&self) -> Option<&'static str> {
        let options = [
            (self.against.is_some(), "`--against` (EVALGATE_AGAINST)"),
            (self.accept, "`--accept` (EVALGATE_ACCEPT)"),
            (self.resume, "`--resume` (EVALGATE_RESUME)"),
            (self.shard.is_some(), "`--shard` (EVALGATE_SHARD)"),
            (self.out.is_some(), "`--out` (EVALGATE_OUT)"),
            (self.from.is_some(), "`--from` (EVALGATE_FROM)"),
        ];
        options.into_iter().find_map(|(is_given, option)| is_given.then_some(option))
    }

    /// Says why the options of a gate do not go together.
    fn clash(&self) -> Option<String> {
        Some(match &self.from {
            Some(_) if self.resume => {
                "`--from` calls nothing, so there is nothing to `--resume`".into()
            }
            Some(it) if !it.is_dir() => {
                format!("`--from` names `{}`, which is not a folder", portable(it))
            }
            _ if self.shard.is_some() != self.out.is_some() => {
                "`--shard I/N` and `--out DIR` (EVALGATE_SHARD and EVALGATE_OUT) go together".into()
            }
            from if self.shard.is_some() && (self.accept || from.is_some()) => {
                "a shard only collects replies, so it takes neither `--accept` nor `--from`".into()
            }
            _ => return None,
        })
    }

    /// Fills in from the environment what no flag gave. `scratch` is the front end's default.
    pub fn into_options(mut self, search: &Search, scratch: PathBuf) -> Result<Options, Problem> {
        let last_runs = last_runs(scratch.clone())?;
        let (live, look) = (self.live || switch("EVALGATE_LIVE")?, self.look()?);
        let cassette = or_variable(self.cassette, "EVALGATE_CASSETTE")?.unwrap_or_default();
        let options =
            Options { live, cassette, look, last_runs, ..Options::plain(cache_folder(scratch)?) };
        self.accept = self.accept || switch("EVALGATE_ACCEPT")?;
        self.resume = self.resume || switch("EVALGATE_RESUME")?;
        self.from = or_variable(self.from, "EVALGATE_FROM")?;
        self.shard = or_variable(self.shard, "EVALGATE_SHARD")?;
        self.out = or_variable(self.out, "EVALGATE_OUT")?;
        self.against = or_variable(self.against, "EVALGATE_AGAINST")?;
        let look = options.look.as_ref().and_then(Look::option);
        if self.mutants || switch("EVALGATE_MUTANTS")? {
            if let Some(other) = look.or(self.option_of_a_gate()) {
                let message = format!("`--mutants` (EVALGATE_MUTANTS) does not go with {other}");
                return Err(Problem::new(message).help("leave out one of the two"));
            }
            // No target is paid for, so a live suite runs too, and a cassette is only replayed.
            let (cassette, report_dir) = (Mode::Replay, report_dir(self.report_dir));
            return Ok(Options { mutants: true, live: true, cassette, report_dir, ..options });
        } else if let Some(look) = look {
            return self.refuse_to_gate(look).map(|()| options);
        } else if let Some(clash) = self.clash() {
            return Err(Problem::new(clash).help("see `evalgate run --help`"));
        }
        let start = search.starts().into_iter().next().unwrap_or_default();
        let approve = Some(self.approve.join(",")).filter(|names| !names.is_empty());
        let approve = or_variable(approve, "EVALGATE_APPROVE")?.unwrap_or_default();
        let approved = approve.split(',').map(str::trim).filter(|name| !name.is_empty());
        // A shard scores nothing, so it needs no ref.
        let against = self.against.filter(|_| self.shard.is_none());
        Ok(Options {
            approved: approved.map(Into::into).collect(),
            against: against.map(|name| Reference::open(&name, &start)).transpose()?,
            report_dir: report_dir(self.report_dir),
            update: if self.accept { Update::Record } else { Update::from_environment()? },
            replies: match self.from {
                Some(folder) => ReplySource::From(ShardFolder::new(folder)),
                None if self.resume => ReplySource::Resume,
                None => ReplySource::Fresh,
            },
            collect: self.shard.zip(self.out),
            ..options
        })
    }
}

/// Returns `usual`, unless a variable names another.
pub(crate) fn cache_folder(usual: PathBuf) -> Result<PathBuf, Problem> {
    Ok(or_variable(None, CACHE_DIR)?.unwrap_or(usual))
}

/// `scratch` is the front end's own cache folder.
pub(crate) fn last_runs(scratch: PathBuf) -> Result<LastRuns, Problem> {
    Ok(match or_variable(None, CACHE_DIR)? {
        Some(named) => LastRuns::new(named, None),
        None => LastRuns::new(scratch, Some(user_cache())),
    })
}

/// Returns the report folder, which is known even if the other options are at fault.
pub(crate) fn report_dir(given: Option<PathBuf>) -> Option<PathBuf> {
    or_variable(given, "EVALGATE_REPORT_DIR").unwrap_or_default()
}

/// Returns `given`, or else the variable's value. An empty variable is unset, as CI systems write it.
pub(crate) fn or_variable<T: FromStr<Err: std::fmt::Display>>(
    given: Option<T>,
    name: &str,
) -> Result<Option<T>, Problem> {
    let text = std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    match text.filter(|text| given.is_none() && !text.is_empty()) {
        Some(text) => text.parse().map(Some).map_err(|error| {
            Problem::new(format!("{name} cannot be `{text}`")).help(format!("{error}"))
        }),
        None => Ok(given),
    }
}

pub(crate) fn switch(name: &str) -> Result<bool, Problem> {
    match or_variable::<String>(None, name)?.map(|text| text.to_lowercase()).as_deref() {
        None | Some("0" | "false" | "no" | "off") => Ok(false),
        Some("1" | "true" | "yes" | "on") => Ok(true),
        Some(other) => {
            Err(Problem::new(format!("{name} cannot be `{other}`")).help("set it to 1 or 0"))
        }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(number, count)| (number.parse(), count.parse())) {
            Some((Ok(number @ 1..), Ok(count))) if number <= count => Ok(Self { number, count }),
            _ => Err("write I/N with I from 1 to N, like 2/3"),
        }
    }
}

/// Returns the cache folder for a run that has no cargo `target` folder.
pub(crate) fn user_cache() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .find_map(|name| std::env::var_os(name).filter(|path| !path.is_empty()));
    let cache = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    cache.unwrap_or_else(std::env::temp_dir).join("evalgate")
}
