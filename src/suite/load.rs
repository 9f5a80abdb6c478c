//! One suite's file to a [`Suite`], or to all that is wrong with it.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::calibration::Calibration;
use super::case_rows::CaseRows;
use super::entry::{self, Resolved};
use super::included::misplaced_data;
use super::keys::{SuiteKeys, TOP_KEYS};
use super::literals::check_texts;
use super::metrics::{Builder, Declared, MetricList, UnknownMetrics};
use super::split_cases::split_cases;
use super::trials::InlineOrFile;
use super::{
    Found, Reasoning, SnapshotRule, Suite, admission, assertions, cassette, coverage, stubs,
    target_checks,
};
use crate::case::{Case, Part};
use crate::cassette::Settings;
use crate::client::Secrets;
use crate::commands::{Commands, leave_to_cargo};
use crate::dataset::{self, Generators, Includer, Rows, names_a_file};
use crate::disk::SuiteFolder;
use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems, portable};
use crate::gate::Regression;
use crate::metric::{ASSERTIONS, OwnMetrics, ReadingOptions};
use crate::order::Order;
use crate::setting::{Deferred, Located, Section, Setting, check_keys};
use crate::targets::{CallKind, Functions, Repeats, RunSettings, Setup, Target};
use crate::threads::locked;

const ONCE: Repeats = Repeats::Fixed(1);

/// What a program has for suites to name.
#[derive(Clone, Copy)]
pub(crate) enum Registry<'a> {
    Harness {
        functions: &'a Functions,
        metrics: &'a OwnMetrics,
        generators: &'a Generators,
    },
    /// The binary, about to run the suite.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Binary,
    /// The binary, checking a suite that a harness may run.
    Unknown,
}

pub(crate) fn load(found: &Found, registry: Registry<'_>) -> Result<Suite, Problems> {
    load_in(found.folder().into(), found, registry)
}

pub(crate) fn load_in(
    folder: SuiteFolder<'_>,
    found: &Found,
    registry: Registry<'_>,
) -> Result<Suite, Problems> {
    let named = Mutex::new(BTreeSet::<String>::new());
    let note = |name: &str| {
        locked(&named).insert(name.into());
        (folder.redirect)(name)
    };
    let folder = SuiteFolder { redirect: &note, ..folder };
    let loaded = check_file_name(found).and_then(|()| {
        let root = dataset::read_yaml(&found.path)?;
        let suite =
            check(read(folder, found, &root, registry, Version::Current)?, &root, registry)?;
        let scoring_files = locked(&named).union(&suite.checker_files()).cloned().collect();
        Ok(Suite { scoring_files, ..suite })
    });
    loaded.map_err(|mut problems| {
        problems.kept.order_by(|a, b| a.place.cmp(&b.place));
        dataset::quote_lines(&mut problems.kept);
        problems.kept.extend(misplaced_data(&found.path));
        problems
    })
}

/// Loads what is sound of a suite from another commit. It gets no targets, as it is only compared.
pub(crate) fn load_earlier(
    folder: SuiteFolder<'_>,
    found: &Found,
    root: &Node,
    registry: Registry<'_>,
) -> Result<Suite, Problems> {
    Ok(read(folder, found, root, registry, Version::Earlier)?.suite)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    Current,
    Earlier,
}

/// The sound parts of a suite, and the faults of the others.
struct Draft {
    suite: Suite,
    problems: Problems,
    /// How many of its cases stand in the suite itself.
    written: usize,
    has_replies: bool,
    file_warnings: Vec<Problem>,
}

fn check_file_name(found: &Found) -> Result<(), Problems> {
    let Some(other) = found.rival_file() else { return Ok(()) };
    let (this, other) = (portable(&found.path), portable(&other));
    let message = format!("`{this}` and `{other}` would share a name and a snapshot");
    Err(Problem::at(&Place::file(&found.path), message).help("rename or remove one of them").into())
}

/// Reads the suite once each `{$file: …}` in it has been replaced.
fn read(
    folder: SuiteFolder<'_>,
    found: &Found,
    root: &Node,
    registry: Registry<'_>,
    version: Version,
) -> Result<Draft, Problems> {
    if !names_a_file(root) {
        return read_whole(folder, found, root, registry, version);
    }
    let mut root = root.clone();
    let unread = Includer { folder, stays_in_project: false }.include_in_suite(&mut root);
    let mut draft = read_whole(folder, found, &root, registry, version)?;
    // The name of a file that could not be read is no sound value either, and one error is enough.
    let is_unread = |at: &Place| unread.lines.contains(&at.at(at.line as usize, 0));
    draft.problems.kept.retain(|it| !it.place.as_ref().is_some_and(is_unread));
    draft.problems.extend(unread.problems);
    Ok(draft)
}

fn read_whole(
    folder: SuiteFolder<'_>,
    found: &Found,
    root: &Node,
    registry: Registry<'_>,
    version: Version,
) -> Result<Draft, Problems> {
    if root.value == Value::Null {
        let help = "give it `metrics` and `cases`, or remove the file";
        return Err(Problem::at(&root.place, "the suite is empty").help(help).into());
    }
    let mut reader = Reader::default();
    reader.problems.keep(check_keys(root, TOP_KEYS));
    let Resolved { root, prices } = &entry::resolve(root, found, &mut reader.problems)?;
    let keys = SuiteKeys::read_keys(root)?;
    reader.get(&keys.matrix);
    let (functions, own, generators) = match registry {
        Registry::Harness { functions, metrics, generators } => {
            (Some(functions), Some(metrics), Some(generators))
        }
        Registry::Binary | Registry::Unknown => (None, None, None),
    };
    let source = reader.get(&keys.dataset);
    let unseen_cases =
        source.as_ref().and_then(|it| it.function().cloned()).filter(|_| generators.is_none());

    let given_run = reader.get(&keys.run);
    let is_run_unsound = keys.run.is_some() && given_run.is_none();
    let mut run = given_run.map_or_else(|| RunSettings::read(&Node::null(&root.place)), Ok)?;
    // While `repeats` is unknown, several recorded replies for a case are no fault.
    let repeats = if is_run_unsound { Repeats::Auto } else { run.repeats.unwrap_or(ONCE) };
    let list = reader.get(&keys.metrics).unwrap_or(MetricList(Vec::new()));
    let setup = Setup { folder: folder.path, functions, repeats };
    let [target, rival] = [&keys.target, &keys.beat].map(|declared| {
        let declared = declared.as_ref().filter(|_| version == Version::Current)?;
        reader.problems.keep(declared.build(&setup))
    });
    let is_called = |target: &dyn Target| target.call_kind() == CallKind::External;
    if keys.target.is_none() || target.as_deref().is_some_and(|it| !is_called(it)) {
        run.repeats.get_or_insert(ONCE);
    }
    reader.problems.keep(run.check());
    let is_target_unknown = run.is_auto() && keys.target.is_some() && target.is_none();
    // Its faults are reported even if no metric uses it.
    reader.get(&keys.judge);
    let regression = reader.get(&keys.regression);
    let snapshot = reader.snapshot_rule(&keys, regression.as_ref());
    let is_of_function = keys.target.as_ref().is_some_and(|it| it.kind() == "function");
    let may_be_own =
        matches!(registry, Registry::Unknown) && (unseen_cases.is_some() || is_of_function);
    let builder = Builder {
        list: &list,
        own,
        defaults: &reader.problems.keep(ReadingOptions::read_keys(root)).unwrap_or_default(),
        regression: regression.as_ref(),
        folder,
        repeats: if is_run_unsound || is_target_unknown {
            usize::MAX
        } else {
            run.repeats_of(target.as_deref())
        },
        is_auto: run.is_auto(),
        suite: root,
        unknown: match version {
            Version::Earlier => UnknownMetrics::Kept,
            _ if may_be_own => UnknownMetrics::MayBeOwn,
            _ => UnknownMetrics::Refused,
        },
        asserted: &[],
    };

    let inline: Vec<Node> =
        reader.get(&keys.cases).unwrap_or_default().into_iter().map(|row| row.0).collect();
    let files = source.and_then(|source| reader.problems.keep(source.find(folder, generators)));
    let files = files.map(|files| assertions::with_columns(files, &builder, root, &inline));
    let store = assertions::Store::default();
    let attach_early =
        |list: &Node, case: &mut Case| assertions::attach_early(&builder, &store, list, case);
    let outputs = reader.get(&keys.outputs).unwrap_or_default();
    let (case_rows, mut read) =
        CaseRows::read(inline, files, folder, outputs, &attach_early, &mut reader.problems);
    reader.get(&keys.stubs).iter().for_each(|it| stubs::attach(it, &mut read.cases));
    let of_suite = reader.get(&keys.assert).map_or_else(Vec::new, |list| list.0);
    let own = std::mem::take(&mut read.assertions);
    let attached = assertions::attach(
        &builder,
        store,
        &of_suite,
        own,
        &mut read.cases,
        read.written,
        &mut reader.problems,
    );
    let longer =
        attached.first.and_then(|at| reader.problems.keep(builder.list_with_assertions(&at)));
    let builder =
        Builder { list: longer.as_ref().unwrap_or(&list), asserted: &attached.metrics, ..builder };
    let Declared { mut metrics, mut gauges, warnings } = builder.build_all(&mut reader.problems);
    if longer.as_ref().is_some_and(|longer| longer.0.len() > list.0.len()) {
        metrics.iter_mut().for_each(|it| it.is_implied = it.kind == ASSERTIONS);
    }
    prices.iter().for_each(|it| _ = reader.problems.keep(entry::set_prices(&mut gauges, it)));
    reader.warnings.extend([warnings, attached.warnings].concat());
    let asserted = attached.metrics.iter().map(|it| &it.metric);
    let reads_tool_calls = (metrics.iter().map(|it| &it.metric).chain(asserted))
        .any(|metric| metric.role().part() == Part::ToolCalls);
    let file_warnings = read.warnings.clone();
    reader.warnings.extend(read.warnings);
    let settings = root.entries().iter().filter(|entry| entry.key != "cases");
    let labels = reader.get(&keys.calibration);
    let calibration = Calibration::read(labels, &attached.metrics, folder, &mut reader.warnings);
    let mut suite = Suite {
        found: found.clone(),
        description: reader.get(&keys.description),
        target,
        rival,
        declared_target: keys.target.clone(),
        declared_rival: keys.beat.clone(),
        metrics,
        gauges,
        cases: read.cases,
        scoring_files: Vec::new(),
        case_rows,
        unseen_cases,
        minimal_pairs: reader.rows(&keys.minimal_pairs, folder, Rows::MinimalPairs),
        calibration: reader.problems.keep(calibration).unwrap_or_default(),
        mutants: reader.get(&keys.mutants).unwrap_or_default(),
        settings: Node::map(settings.map(|it| (&*it.key, it.node.clone())), root.place.clone()),
        run,
        shortened: None,
        reasoning: reader.get(&keys.reasoning).unwrap_or(Reasoning::Drop),
        live: reader.get(&keys.live).unwrap_or(false),
        cassette: reader.get(&keys.cassette.filter(|it| !Settings::is_declined(&it.node))),
        reads_tool_calls,
        snapshot,
        outputs,
        secrets: Secrets::of_suite(root, folder.path),
        digest: entry::digest(root, Includer { folder, stays_in_project: false }),
        warnings: reader.warnings,
    };

    suite.calibration.match_names(&suite.metrics);
    // A person can label even an output that is all reasoning, so that stays as it is.
    suite.calibration.labels.iter_mut().for_each(|row| _ = suite.reasoning.apply(&mut row.reply));

    let mut problems = reader.problems;
    let has_judge = keys.judge.is_some() || list.0.iter().any(|it| it.node.get("judge").is_some());
    cassette::check(&mut suite, has_judge, &mut problems);
    super::preference::check(&mut suite, &mut problems);
    let mut unfit = Problems::default();
    admission::admit_cases(&mut suite, &mut unfit);
    // A case whose assertions are at fault has none, and would seem to need an `expected`.
    if attached.are_sound {
        problems.extend(unfit);
    }
    Ok(Draft {
        suite,
        problems,
        written: read.written,
        has_replies: read.has_replies,
        file_warnings,
    })
}

fn check(draft: Draft, root: &Node, registry: Registry<'_>) -> Result<Suite, Problems> {
    let Draft { mut suite, mut problems, written, has_replies, file_warnings } = draft;
    let is_run_by_binary = matches!(registry, Registry::Binary);
    if let Some(problem) = suite.needs_a_harness() {
        // Every later check needs all the cases.
        if is_run_by_binary {
            problems.push(problem.help(leave_to_cargo(&suite.found.path)));
        }
        return problems.or(suite);
    }
    // What is missing may only be misspelt, so these wait until all else is sound.
    if problems.is_empty() {
        coverage::check_nothing_is_idle(&mut suite, root, written, &mut problems);
    }
    if problems.is_empty() {
        let misleading = check_texts(&suite, root, &mut problems);
        suite.warnings.extend(misleading.into_iter().chain(split_cases(&suite)));
        problems.keep(stubs::check(&suite, root));
        target_checks::check(&mut suite, has_replies, is_run_by_binary, &mut problems);
        // A harness also loads a suite to list its tests, and under nextest for each of them. But
        // a live suite may never be run, and must still be validated.
        if suite.live || !matches!(registry, Registry::Harness { .. }) {
            problems.keep(suite.check_data());
        }
    }
    if !problems.is_empty() {
        problems.hints.extend(file_warnings);
    }
    problems.or(suite)
}

impl Suite {
    pub fn commands(&self) -> Commands {
        let has_generated_cases = self.unseen_cases.is_some() || self.case_rows.are_generated();
        Commands { has_generated_cases, ..self.found.commands() }
    }

    /// Says so if it has cases that the binary cannot see.
    pub fn needs_a_harness(&self) -> Option<Problem> {
        let Located { value: name, place } = self.unseen_cases.as_ref()?;
        let message = format!(
            "the cases `{name}` come from a Rust function, which only `cargo test` can call"
        );
        Some(Problem::at(place, message))
    }

    /// Reads what its targets search, and adds to its warnings. The files are read only once.
    pub fn check_data(&mut self) -> Result<(), Problems> {
        let mut problems = Problems::default();
        for target in [&self.target, &self.rival].into_iter().flatten() {
            for warning in problems.keep(target.check_data(&self.cases)).unwrap_or_default() {
                if !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
            }
        }
        problems.or(())
    }
}

/// Gathers problems while reading goes on.
#[derive(Default)]
struct Reader {
    problems: Problems,
    warnings: Vec<Problem>,
}

impl Reader {
    fn get<T: Setting>(&mut self, key: &Option<Deferred<T>>) -> Option<T> {
        self.problems.keep(key.as_ref()?.get())
    }

    fn rows<T: Setting>(
        &mut self,
        key: &Option<Deferred<InlineOrFile<T>>>,
        folder: SuiteFolder<'_>,
        kind: Rows,
    ) -> Vec<T> {
        let rows = self.get(key).map(|rows| rows.rows(folder, kind, &mut self.warnings));
        rows.and_then(|rows| self.problems.keep(rows)).unwrap_or_default()
    }

    fn snapshot_rule(
        &mut self,
        keys: &SuiteKeys,
        regression: Option<&Regression>,
    ) -> Option<SnapshotRule> {
        let rule = self.get(&keys.snapshot).unwrap_or(SnapshotRule::Gate);
        let is_off = matches!(regression, Some(Regression::Off));
        if let Some(given) = keys.snapshot.as_ref().filter(|_| is_off && rule != SnapshotRule::Gate)
        {
            let message =
                format!("`snapshot: {rule}` does nothing, as `regression: off` drops the snapshot");
            self.problems
                .push(Problem::at(&given.node.place, message).help("remove one of the two"));
        }
        (!is_off).then_some(rule)
    }
}
