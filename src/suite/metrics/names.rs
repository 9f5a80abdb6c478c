//! From a metric's name to its definition.

use super::keys::SharedKeys;
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems, listed, nearest};
use crate::metric::{
    self, Cutoff, GAUGES, GaugeKind, Kind, OwnMetric, OwnMetrics, split_cutoff, with_cutoff,
};
use crate::scorer;
use crate::setting::{Key, Section};
use crate::text::excerpt;

pub(in crate::suite) struct Named {
    pub k: Option<usize>,
    pub resolved: Resolved,
    pub warning: Option<Problem>,
}

pub(in crate::suite) enum Resolved {
    BuiltIn(&'static Kind),
    Own(OwnMetric),
    Gauge(&'static GaugeKind),
}

impl Resolved {
    /// Empty for a user's own metric, which may have the name of a built-in one.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::BuiltIn(kind) => kind.name,
            Self::Own(_) => "",
            Self::Gauge(kind) => kind.name,
        }
    }

    /// Whether its value comes from all the replies to a case together.
    pub fn is_of_repeats(&self) -> bool {
        self.kind().starts_with("pass")
    }

    pub fn options(&self) -> &[&'static [Key]] {
        match self {
            Self::BuiltIn(kind) => kind.options,
            Self::Own(_) => &[],
            Self::Gauge(kind) => std::slice::from_ref(&kind.options),
        }
    }
}

pub(in crate::suite) fn kinds() -> impl Iterator<Item = &'static Kind> {
    metric::FAMILIES.iter().chain(scorer::FAMILIES).copied().flatten()
}

/// What papers and other tools call our metrics: (their name, with a cutoff, ours).
const OTHER_NAMES: [(&str, bool, &str); 13] = [
    ("em", true, "answer_in_context"),
    ("exact_match", true, "answer_in_context"),
    ("success", true, "hit"),
    ("hit_rate", true, "hit"),
    ("em", false, "exact_match"),
    ("accuracy", false, "exact_match"),
    ("icontains", false, "contains"),
    ("llm_rubric", false, "rubric"),
    ("f1", false, "token_f1"),
    ("f1_score", false, "token_f1"),
    ("rouge", false, "rougeL"),
    ("sacrebleu", false, "bleu"),
    ("latency", false, "latency_p95"),
];

fn ours_for(name: &str, has_cutoff: bool) -> Option<&'static str> {
    let is_it = |(theirs, cut, _): &&(&str, bool, &str)| {
        theirs.eq_ignore_ascii_case(name) && *cut == has_cutoff
    };
    OTHER_NAMES.iter().find(is_it).map(|&(.., ours)| ours)
}

/// Whether `typed` can hardly be anything but a slip for `meant`. `starts_right` is near
/// `starts_with`, and may still be someone's own.
fn is_slip(typed: &str, meant: &str) -> bool {
    const MOST_EDITS: usize = 2;
    let (name, cutoff) = split_cutoff(typed);
    ours_for(name, cutoff.is_some()).is_some()
        || strsim::osa_distance(&name.to_lowercase(), &meant.to_lowercase()) <= MOST_EDITS
}

/// What becomes of a metric that this program does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::suite) enum UnknownMetrics {
    Refused,
    /// Unless it looks like a typo, a harness may register it, which `evalgate check` cannot know.
    MayBeOwn,
    /// It scores nothing, but its thresholds can still be compared.
    Kept,
}

pub(in crate::suite) struct Names<'a> {
    pub own: Option<&'a OwnMetrics>,
    pub unknown: UnknownMetrics,
}

impl Names<'_> {
    pub(super) fn resolve(&self, entry: &Entry) -> Result<Named, Problems> {
        let breaks_a_name = |c: char| c.is_whitespace() || c.is_control() || c == ':';
        if entry.key.is_empty() || entry.key.contains(breaks_a_name) {
            let message = format!(
                "`{}` cannot be a metric's name, as it becomes part of a test's",
                entry.key
            );
            let help = "use no spaces or colons; a threshold is written `name: 0.8`";
            return Err(Problem::at(&entry.place, message).help(help).into());
        }
        let uses = SharedKeys::read_keys(&entry.node)?.uses;
        let (typed, place) =
            uses.as_ref().map_or((&entry.key, &entry.place), |uses| (&uses.value, &uses.place));
        // A user's own metric comes first, so that a metric added in a later release cannot hide it.
        if let Some(own) = self.own.and_then(|own| own.get(typed)) {
            return Ok(Named { k: None, resolved: Resolved::Own(own.clone()), warning: None });
        }
        let (name, cutoff) = split_cutoff(typed);
        let named = |k, resolved| Named { k, resolved, warning: None };
        let kind = kinds().find(|kind| kind.name == name);
        match (kind, GAUGES.iter().find(|gauge| gauge.name == typed)) {
            (Some(kind), _) if cutoff.is_none() || kind.cutoff != Cutoff::Never => {
                // In `candidates@20: {use: recall}`, the cutoff comes from the name.
                let cutoff =
                    cutoff.or(split_cutoff(&entry.key).1.filter(|_| kind.cutoff != Cutoff::Never));
                Ok(named(read_cutoff(kind, cutoff, place)?, Resolved::BuiltIn(kind)))
            }
            (_, Some(gauge)) => Ok(named(None, Resolved::Gauge(gauge))),
            _ => self.unknown(typed, place),
        }
    }

    /// The metric that an item of `assert` names.
    pub fn of_assertion(&self, name: &str, place: &Place) -> Result<Named, Problems> {
        if name.contains(|c: char| c.is_whitespace() || c == ':') {
            let message = format!("`{}` is not the name of an assertion", excerpt(name, 60));
            let help = "write it like `contains: 14 days`, or put a sentence after `rubric: `";
            return Err(Problem::at(place, message).help(help).into());
        }
        self.resolve(&Entry::new(name, Node::null(place)))
    }

    fn known(&self) -> impl Iterator<Item = &str> {
        let own = self.own.into_iter().flat_map(|own| own.keys().map(String::as_str));
        own.chain(kinds().map(|kind| kind.name)).chain(GAUGES.iter().map(|gauge| gauge.name))
    }

    /// The name, without a cutoff, that an unknown one most likely stands for.
    pub fn meant(&self, typed: &str) -> Option<&str> {
        let (name, cutoff) = split_cutoff(typed);
        ours_for(name, cutoff.is_some()).or_else(|| nearest(name, self.known()))
    }

    fn unknown(&self, typed: &str, place: &Place) -> Result<Named, Problems> {
        let (_, cutoff) = split_cutoff(typed);
        let as_written =
            |name: &str| match kinds().find(|kind| kind.name == name).map(|kind| kind.cutoff) {
                Some(Cutoff::Required) => with_cutoff(name, cutoff.unwrap_or("k")),
                Some(Cutoff::Optional) => cutoff.map_or(name.into(), |k| with_cutoff(name, k)),
                _ => name.into(),
            };
        let meant = self.meant(typed).filter(|_| self.unknown != UnknownMetrics::Kept);
        let may_be_own = match meant {
            Some(meant) => self.unknown == UnknownMetrics::MayBeOwn && !is_slip(typed, meant),
            None => self.unknown != UnknownMetrics::Refused,
        };
        let help = match meant.map(as_written) {
            Some(meant) if may_be_own => {
                format!("assuming that the harness registers it; or did you mean `{meant}`?")
            }
            Some(meant) => format!("did you mean `{meant}`?"),
            None if may_be_own => {
                let command = crate::commands::cargo_test(place.path());
                format!("assuming that the harness registers this metric; `{command}` checks that")
            }
            None => format!(
                "use one of {}; or register your own with `.metric(…)`, which only `cargo test` can run",
                listed(self.known().map(as_written))
            ),
        };
        let problem = Problem::at(place, format!("unknown metric `{typed}`")).help(help);
        if !may_be_own {
            return Err(problem.into());
        }
        let resolved = Resolved::Own(OwnMetric::unknown(typed));
        Ok(Named { k: None, resolved, warning: Some(problem) })
    }
}

fn read_cutoff(kind: &Kind, cutoff: Option<&str>, place: &Place) -> Result<Option<usize>, Problem> {
    let fault = |message: String| {
        Problem::at(place, message).help(format!("write it like `{}`", with_cutoff(kind.name, 5)))
    };
    match cutoff {
        None if kind.cutoff == Cutoff::Required => {
            Err(fault(format!("`{}` needs a cutoff", kind.name)))
        }
        None => Ok(None),
        Some(typed) => match typed.parse::<u32>() {
            Ok(k) if k > 0 => Ok(Some(k as usize)),
            _ => Err(fault(format!(
                "the cutoff of `{}` must be a whole number from 1",
                with_cutoff(kind.name, typed)
            ))),
        },
    }
}
