//! Gives each case its own assertions, and those of its suite.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::build::{Factory, Store};
use super::item::items;
use crate::case::{Assertion, Case, Condition};
use crate::dataset::{Files, names_a_file, or_leave_out};
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems};
use crate::metric::{ASSERTIONS, Admission, AssertedMetric, name_cases};
use crate::suite::metrics::Builder;
use crate::suite::placeholders::has_marks;
use crate::suite::{Suite, admission};
use crate::threads::{cores, map_in_order};

pub(in crate::suite) struct Attached {
    /// Each metric that an assertion names.
    pub metrics: Vec<Arc<AssertedMetric>>,
    /// Where the first assertion stands, if there is one.
    pub first: Option<Place>,
    pub are_sound: bool,
    pub warnings: Vec<Problem>,
}

/// The dataset, told whether the suite has assertions.
pub(in crate::suite) fn with_columns(
    files: Files,
    builder: &Builder<'_>,
    root: &Node,
    inline: &[Node],
) -> Files {
    let asserts = builder.needs_assertions()
        || files.name_a_column_for("assert")
        || inline.iter().chain([root]).any(|node| node.get("assert").is_some());
    if asserts { files.for_assertions() } else { files }
}

/// Attaches a row's assertions on the thread that parsed it, so that a large dataset's are never all
/// in memory as text. The case has no derived id yet, so a list that needs its case or has something to
/// report is left for [`attach`], and the result is then false.
pub(in crate::suite) fn attach_early(
    builder: &Builder<'_>,
    store: &Store,
    list: &Node,
    case: &mut Case,
) -> bool {
    let mut factory = Factory::new(builder, store);
    let is_ready = !has_marks(list) && !names_a_file(list);
    let built = is_ready.then(|| items(list).ok()).flatten().and_then(|items| {
        let mut built = Vec::with_capacity(items.len());
        for item in &items {
            built.push(assertion(item, case, &mut factory).ok()??);
        }
        factory.warnings.is_empty().then_some(built)
    });
    built.map(|built| case.set_assertions(built)).is_some()
}

/// `own` holds the `assert` of each case whose own are still to be attached, after its index, in the
/// order of `cases`. The first `written` cases stand in the suite, and the others in its dataset.
pub(in crate::suite) fn attach(
    builder: &Builder<'_>,
    store: Store,
    of_suite: &[Entry],
    own: Vec<(usize, Node)>,
    cases: &mut [Case],
    written: usize,
    problems: &mut Problems,
) -> Attached {
    // An item with a placeholder is built for each case, which is worth every core.
    const CASES_IN_A_BATCH: usize = 512;
    let first_waiting = own.first().map(|(index, list)| (*index, &list.place));
    let before = &cases[..first_waiting.map_or(cases.len(), |it| it.0)];
    let early = before.iter().find_map(|case| Some(&case.assertions().first()?.place));
    let first = of_suite.first().map(|it| &it.place).or(early).or(first_waiting.map(|it| it.1));
    let (first, mut whole) = (first.cloned(), Batch::new(of_suite));
    let has_nothing_to_add = of_suite.is_empty() && own.is_empty();
    let mut own = own.into_iter().peekable();
    let count = if has_nothing_to_add { 0 } else { cases.len().div_ceil(CASES_IN_A_BATCH) };
    let mut with_lists = cases.iter_mut().enumerate().map(|(index, case)| {
        let list = own.next_if(|(of, _)| *of == index).map(|(_, list)| list);
        Waiting { case, list, is_of_dataset: index >= written }
    });
    let batches =
        (0..count).map(|_| with_lists.by_ref().take(CASES_IN_A_BATCH).collect::<Vec<_>>());
    let work = |cases| Batch::of(cases, of_suite, Factory::new(builder, &store));
    map_in_order(cores(), batches, work, |batch| whole.append(batch));
    let Batch { mut faults, warnings, of_suite: uses } = whole;
    for (item, used) in of_suite.iter().zip(uses) {
        if faults.keep(used) == Some(false) {
            let unused = Problem::at(&item.place, format!("`{}` applies to no case", item.key));
            faults.push(unused.help("add cases that it can score, or remove it"));
        }
    }
    let are_sound = faults.is_empty();
    problems.extend(faults);
    Attached { metrics: store.into_metrics(), first, are_sound, warnings }
}

struct Waiting<'a> {
    case: &'a mut Case,
    /// The case's own `assert`.
    list: Option<Node>,
    is_of_dataset: bool,
}

/// What came of some of the cases.
struct Batch {
    faults: Problems,
    warnings: Vec<Problem>,
    /// For each of the suite's own items, whether a case got it. Its faults are those of the first
    /// case that had any, so that they are not reported for every case.
    of_suite: Vec<Result<bool, Problems>>,
}

impl Batch {
    fn new(of_suite: &[Entry]) -> Self {
        let (faults, warnings) = Default::default();
        Self { faults, warnings, of_suite: vec![Ok(false); of_suite.len()] }
    }

    fn of(cases: Vec<Waiting<'_>>, of_suite: &[Entry], mut factory: Factory<'_>) -> Self {
        let mut batch = Self::new(of_suite);
        for Waiting { case, list, is_of_dataset } in cases {
            let mut faults = Problems::default();
            let items = list.as_ref().and_then(|list| faults.keep(items(list))).unwrap_or_default();
            let mut assertions = case.assertions().to_vec();
            for item in &items {
                let assertion = assertion(item, case, &mut factory);
                let assertion =
                    assertion.and_then(|it| it.ok_or_else(|| not_applicable(item, case)));
                assertions.extend(faults.keep(assertion));
            }
            if is_of_dataset {
                faults.kept =
                    faults.kept.into_iter().map(|it| or_leave_out("assert", it)).collect();
            }
            batch.faults.extend(faults);
            for (item, used) in of_suite.iter().zip(&mut batch.of_suite).filter(|it| it.1.is_ok()) {
                let assertion = assertion(item, case, &mut factory);
                note_use(used, assertion.as_ref().map(Option::is_some).map_err(Problems::clone));
                assertions.extend(assertion.ok().flatten());
            }
            case.set_assertions(assertions);
        }
        Self { warnings: factory.warnings, ..batch }
    }

    fn append(&mut self, later: Self) {
        // Thousands of cases may have the same fault, so each advice is given a few times at most.
        const MOST_ALIKE: usize = 3;
        self.faults.extend(later.faults);
        for warning in later.warnings {
            let alike = self.warnings.iter().filter(|it| it.help == warning.help).count();
            if alike < MOST_ALIKE && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        self.of_suite
            .iter_mut()
            .zip(later.of_suite)
            .for_each(|(used, later)| note_use(used, later));
    }
}

fn note_use(used: &mut Result<bool, Problems>, later: Result<bool, Problems>) {
    if let Ok(so_far) = *used {
        *used = later.map(|is_used| so_far || is_used);
    }
}

/// Returns `None` if the metric's definition leaves such a case out.
fn assertion(
    item: &Entry,
    case: &Case,
    factory: &mut Factory<'_>,
) -> Result<Option<Assertion>, Problems> {
    let (requirement, place) = (factory.requirement(item, case)?, &item.place);
    match requirement.admit(case) {
        Ok(Admission::Scored) => {
            Ok(Some(Assertion { condition: requirement, place: place.clone() }))
        }
        Ok(Admission::LeftOut) => Ok(None),
        Err(why) => {
            let text = requirement.text();
            let message =
                format!("case `{}` {}, so `{text}` cannot be checked", case.id, why.fault);
            let help = match why.lacks_expected() {
                true => "give the assertion a `value`, or the case an `expected`",
                false => why.help.split(", or limit").next().unwrap_or_default(),
            };
            Err(Problem::at(place, message).help(help).into())
        }
    }
}

fn not_applicable(item: &Entry, case: &Case) -> Problems {
    let message = format!("`{}` does not apply to case `{}`", item.key, case.id);
    let help = "this metric skips such cases; remove the assertion";
    Problem::at(&item.place, message).help(help).into()
}

/// Reports the assertions that no metric checks, and warns of cases that nothing scores.
pub(in crate::suite) fn check_coverage(suite: &mut Suite, problems: &mut Problems) {
    let Some(declared) = suite.metrics.iter().find(|it| it.kind == ASSERTIONS) else { return };
    let (mut unchecked, mut unscored) = (Vec::new(), Vec::new());
    for (index, case) in suite.cases.iter().enumerate() {
        let mut scoring = suite.metrics.iter().filter(|it| it.covers[index]);
        if case.assertions().is_empty() {
            unscored.extend((!admission::is_scored(suite, index)).then_some(case));
        } else if !scoring.any(|it| it.kind == ASSERTIONS) {
            unchecked.push(case);
        }
    }
    if !unchecked.is_empty() {
        // `tags` may well limit the suite's own assertions, which other cases then check.
        let scoring = suite.metrics.iter().filter(|it| it.kind == ASSERTIONS);
        let scored = scoring.flat_map(|it| suite.cases.iter().zip(&it.covers)).filter(|it| *it.1);
        let checked: BTreeSet<&Place> =
            scored.flat_map(|(case, _)| case.assertions()).map(|it| &it.place).collect();
        unchecked.retain(|case| {
            case.must_pass || case.assertions().iter().any(|it| !checked.contains(&it.place))
        });
    }
    if let Some(first) = unchecked.first() {
        let message = format!("the assertions of {} are never checked", name_cases(&unchecked));
        let help = format!("widen the `tags` of `{}`, at {}", declared.name, declared.place);
        problems.push(Problem::at(&first.place, message).help(help));
    }
    suite.warnings.extend(unscored.first().map(|first| {
        Problem::at(&first.place, format!("no metric scores {}", name_cases(&unscored)))
            .help("add an `assert`, or a metric that scores such a case")
    }));
}
