//! What the two front ends can ask of a run.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::ask::{Finished, Shard, ShardFolder};
use super::last_run::LastRuns;
use super::look::Look;
use crate::against::Reference;
use crate::baseline::Update;
use crate::commands::CargoTest;
use crate::error::{Problem, portable};
use crate::suite::Search;

const CACHE_DIR: &str = "EVALGATE_CACHE_DIR";

/// The options as given, by flags or by `EVALGATE_*` variables.
#[derive(Debug, Clone, Default)]
pub(crate) struct Flags {
    pub accept: bool,
    pub live: bool,
    pub resume: bool,
    pub shard: Option<Shard>,
    pub out: Option<PathBuf>,
    pub from: Option<PathBuf>,
    pub against: Option<String>,
    pub approve: Vec<String>,
    pub report_dir: Option<PathBuf>,
    pub look: Look,
}

/// The options of a run, checked to go together.
pub(crate) struct Options {
    pub update: Update,
    pub live: bool,
    pub replies: ReplySource,
    /// Only collect this shard's replies, into this folder.
    pub collect: Option<(Shard, PathBuf)>,
    pub against: Option<Reference>,
    /// The suites that are judged by their own snapshots and rules in spite of it.
    pub approved: Vec<String>,
    pub report_dir: Option<PathBuf>,
    /// The front end is to print the HTML report.
    pub prints_page: bool,
    /// From a suite's name and file to the test that runs it. `None` in the binary.
    pub cargo_test: Option<fn(&str, &Path) -> CargoTest>,
    /// The run is a look at some cases, and no gate.
    pub look: Option<Look>,
    pub last_runs: LastRuns,
    /// For journals and caches.
    pub scratch: PathBuf,
    pub finished: Finished,
}

/// Where a run's replies come from.
#[derive(Debug, Clone)]
pub(crate) enum ReplySource {
    Fresh,
    /// From the journal of a run that was cut short, and afresh for the rest.
    Resume,
    /// From the shards in this folder, without a call.
    From(ShardFolder),
}

impl Options {
    /// Whether the run collects a shard, or judges those that were collected.
    pub(super) fn is_sharded(&self) -> bool {
        self.collect.is_some() || matches!(self.replies, ReplySource::From(_))
    }

    /// For a run that follows no flag or variable, and writes only to `scratch`.
    pub(super) fn plain(scratch: PathBuf) -> Self {
        Self {
            update: Update::Nothing,
            live: false,
            replies: ReplySource::Fresh,
            collect: None,
            against: None,
            approved: Vec::new(),
            report_dir: None,
            prints_page: false,
            cargo_test: None,
            look: None,
            last_runs: LastRuns::new(scratch.clone(), None),
            scratch,
            finished: Finished::default(),
        }
    }

    /// Whether a gate may leave out the cases that its selected tests do not need.
    pub(super) fn allow_a_subset(&self) -> bool {
        matches!(self.update, Update::Nothing | Update::Propose)
            && matches!(self.replies, ReplySource::Fresh)
            && self.look.is_none()
            && self.collect.is_none()
            && self.against.is_none()
            && self.report_dir.is_none()
    }
}

impl Flags {
    /// The look that flags and variables ask for, if any.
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
        let is_set = |name| Ok::<_, Problem>(or_variable::<String>(None, name)?.is_some());
        let others = [
            (
                self.against.is_some() || is_set("EVALGATE_AGAINST")?,
                "`--against` (EVALGATE_AGAINST)",
            ),
            (self.accept || switch("EVALGATE_ACCEPT")?, "`--accept` (EVALGATE_ACCEPT)"),
            (self.resume || switch("EVALGATE_RESUME")?, "`--resume` (EVALGATE_RESUME)"),
            (self.shard.is_some() || is_set("EVALGATE_SHARD")?, "`--shard` (EVALGATE_SHARD)"),
            (self.out.is_some() || is_set("EVALGATE_OUT")?, "`--out` (EVALGATE_OUT)"),
            (self.from.is_some() || is_set("EVALGATE_FROM")?, "`--from` (EVALGATE_FROM)"),
            // Its variable may be set for every run, and is passed over.
            (self.report_dir.is_some(), "`--report-dir`"),
        ];
        let Some((_, other)) = others.into_iter().find(|it| it.0) else { return Ok(()) };
        Err(Problem::new(format!("{look} is no gate, so it does not go with {other}"))
            .help("leave out one of the two"))
    }

    /// Fills in from the environment what no flag gave. `scratch` is the front end's default.
    pub fn into_options(self, search: &Search, scratch: PathBuf) -> Result<Options, Problem> {
        let last_runs = last_runs(scratch.clone())?;
        let scratch = cache_folder(scratch)?;
        let live = self.live || switch("EVALGATE_LIVE")?;
        if let Some(look) = self.look()? {
            self.refuse_to_gate(look.option().unwrap_or_default())?;
            return Ok(Options { live, look: Some(look), last_runs, ..Options::plain(scratch) });
        }
        let accept = self.accept || switch("EVALGATE_ACCEPT")?;
        let resume = self.resume || switch("EVALGATE_RESUME")?;
        let clash = |message: &str| Err(Problem::new(message).help("see `evalgate run --help`"));
        let replies = match or_variable::<PathBuf>(self.from, "EVALGATE_FROM")? {
            Some(_) if resume => {
                return clash("`--from` calls nothing, so there is nothing to `--resume`");
            }
            Some(folder) if !folder.is_dir() => {
                return clash(&format!(
                    "`--from` names `{}`, which is no folder",
                    portable(&folder)
                ));
            }
            Some(folder) => ReplySource::From(ShardFolder::new(folder)),
            None if resume => ReplySource::Resume,
            None => ReplySource::Fresh,
        };
        let collect = match (
            or_variable(self.shard, "EVALGATE_SHARD")?,
            or_variable(self.out, "EVALGATE_OUT")?,
        ) {
            (None, None) => None,
            (Some(_), Some(_)) if accept || matches!(replies, ReplySource::From(_)) => {
                return clash(
                    "a shard only collects replies, so it takes neither `--accept` nor `--from`",
                );
            }
            (Some(shard), Some(folder)) => Some((shard, folder)),
            _ => {
                return clash(
                    "`--shard I/N` and `--out DIR` (EVALGATE_SHARD and EVALGATE_OUT) go together",
                );
            }
        };
        let open = |name: String| {
            Reference::open(&name, &search.starts().into_iter().next().unwrap_or_default())
        };
        let approve = Some(self.approve.join(",")).filter(|names| !names.is_empty());
        let approve = or_variable(approve, "EVALGATE_APPROVE")?.unwrap_or_default();
        Ok(Options {
            approved: approve
                .split(',')
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect(),
            // A shard judges nothing, so it needs no ref.
            against: or_variable(self.against, "EVALGATE_AGAINST")?
                .filter(|_| collect.is_none())
                .map(open)
                .transpose()?,
            report_dir: report_dir(self.report_dir),
            prints_page: false,
            cargo_test: None,
            update: if accept { Update::Record } else { Update::from_environment()? },
            live,
            replies,
            collect,
            look: None,
            last_runs,
            scratch,
            finished: Finished::default(),
        })
    }
}

/// `usual`, unless a variable names another.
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

/// The report folder, which is known even if the other options are at fault.
pub(crate) fn report_dir(given: Option<PathBuf>) -> Option<PathBuf> {
    or_variable(given, "EVALGATE_REPORT_DIR").unwrap_or_default()
}

/// `given`, or else the variable's value. An empty variable is unset, as CI systems write it.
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
        let numbers = text
            .split_once('/')
            .and_then(|(number, count)| Some((number.parse().ok()?, count.parse().ok()?)));
        let shard = numbers.map(|(number, count)| Self { number, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.number))
            .ok_or("write I/N with I from 1 to N, like 2/3")
    }
}

/// Where journals and caches go when there is no cargo `target` folder for them.
pub(crate) fn user_cache() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
        .into_iter()
        .find_map(|name| std::env::var_os(name).filter(|path| !path.is_empty()));
    let cache = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cache")));
    cache.unwrap_or_else(std::env::temp_dir).join("evalgate")
}
