//! Gives each case its own assertions, and those of its suite.

use std::sync::Arc;

use super::build::Factory;
use super::item::AssertList;
use super::placeholders::has_placeholders;
use crate::case::{Assertion, Case, Condition};
use crate::dataset::Files;
use crate::document::{Entry, Node};
use crate::error::{Place, Problem, Problems};
use crate::metric::{ASSERTIONS, Admission, AssertedMetric, Requirement, name_cases};
use crate::suite::metrics::Builder;
use crate::suite::{Suite, turns};

pub(in crate::suite) struct Attached {
    /// Each metric that an assertion names.
    pub metrics: Vec<Arc<AssertedMetric>>,
    /// Where the first assertion stands, if there is one.
    pub first: Option<Place>,
    pub are_sound: bool,
    pub warnings: Vec<Problem>,
}

/// The dataset, with the columns that go with assertions if the suite has any use for them.
pub(in crate::suite) fn with_columns(
    files: Files,
    builder: &Builder<'_>,
    root: &Node,
    inline: &[Node],
) -> Files {
    let asserts = builder.needs_assertions()
        || files.name_a_column_for("assert")
        || inline.iter().chain([root]).any(|node| node.get("assert").is_some());
    if asserts { files.also_reading(&["assert", "description", "metadata"]) } else { files }
}

/// `own` holds the `assert` of each case that has one, after its index, in the order of `cases`.
pub(in crate::suite) fn attach(
    builder: &Builder<'_>,
    of_suite: &[Entry],
    own: Vec<(usize, Node)>,
    cases: &mut [Case],
    all_problems: &mut Problems,
) -> Attached {
    let mut problems = Problems::default();
    let first =
        of_suite.first().map(|it| &it.place).or(own.first().map(|(_, it)| &it.place)).cloned();
    let (mut factory, mut own) = (Factory::new(builder), own.into_iter().peekable());
    let mut shared: Vec<ForEveryCase<'_>> = of_suite.iter().map(ForEveryCase::new).collect();
    for (index, case) in cases.iter_mut().enumerate().filter(|_| first.is_some()) {
        let list = own.next_if(|(of, _)| *of == index).map(|(_, list)| AssertList::take(list));
        let items = list.and_then(|list| problems.keep(list)).map_or_else(Vec::new, |it| it.0);
        let mut assertions = Vec::with_capacity(items.len() + shared.len());
        for item in items {
            let admitted = factory.requirement(&item, case).and_then(|requirement| {
                admitted(requirement, &item.place, case)?.ok_or_else(|| not_applicable(&item, case))
            });
            assertions.extend(problems.keep(admitted));
        }
        assertions.extend(shared.iter_mut().filter_map(|item| item.for_case(case, &mut factory)));
        case.set_assertions(assertions);
    }
    shared.into_iter().for_each(|item| item.report(&mut problems));
    let are_sound = problems.is_empty();
    all_problems.extend(problems);
    Attached { metrics: factory.metrics, first, are_sound, warnings: factory.warnings }
}

/// `None` if the metric's definition leaves such a case out.
fn admitted(
    requirement: Arc<Requirement>,
    place: &Place,
    case: &Case,
) -> Result<Option<Assertion>, Problems> {
    match requirement.admit(case) {
        Ok(Admission::Scored) => {
            Ok(Some(Assertion { condition: requirement, place: place.clone() }))
        }
        Ok(Admission::LeftOut) => Ok(None),
        Err(why) => {
            let text = requirement.text();
            let message =
                format!("case `{}` {}, so `{text}` cannot be checked", case.id, why.fault);
            let help = match why.is_for_want_of_expected() {
                true => "give the assertion a `value`, or the case an `expected`",
                false => why.help.split(", or limit").next().unwrap_or_default(),
            };
            Err(Problem::at(place, message).help(help).into())
        }
    }
}

fn not_applicable(item: &Entry, case: &Case) -> Problems {
    let message = format!("`{}` does not apply to case `{}`", item.key, case.id);
    let help = "its definition leaves out such cases; remove it";
    Problem::at(&item.place, message).help(help).into()
}

/// An item of the suite's own `assert`. Its faults are reported once, not for each case.
struct ForEveryCase<'a> {
    item: &'a Entry,
    /// Kept if it is the same for every case.
    built: Option<Result<Arc<Requirement>, Problems>>,
    is_used: bool,
    first_faults: Option<Problems>,
}

impl<'a> ForEveryCase<'a> {
    fn new(item: &'a Entry) -> Self {
        Self { item, built: None, is_used: false, first_faults: None }
    }

    fn for_case(&mut self, case: &Case, factory: &mut Factory<'_>) -> Option<Assertion> {
        let built = self.built.clone().unwrap_or_else(|| {
            let built = factory.requirement(self.item, case);
            self.built = (!has_placeholders(&self.item.node)).then(|| built.clone());
            built
        });
        let admitted = built.and_then(|requirement| admitted(requirement, &self.item.place, case));
        let assertion =
            admitted.map_err(|faults| _ = self.first_faults.get_or_insert(faults)).ok()?;
        self.is_used |= assertion.is_some();
        assertion
    }

    fn report(self, problems: &mut Problems) {
        match self.first_faults {
            Some(faults) => problems.extend(faults),
            None if self.is_used => {}
            None => problems.push(
                Problem::at(&self.item.place, format!("`{}` applies to no case", self.item.key))
                    .help("add cases that it can score, or remove it"),
            ),
        }
    }
}

/// In a suite that has assertions: those that no metric checks, and cases that nothing scores.
pub(in crate::suite) fn check_coverage(suite: &mut Suite, problems: &mut Problems) {
    let Some(declared) = suite.metrics.iter().find(|it| it.kind == ASSERTIONS) else { return };
    let (mut unchecked, mut unscored) = (Vec::new(), Vec::new());
    for (index, case) in suite.cases.iter().enumerate() {
        let mut scoring = suite.metrics.iter().filter(|it| it.covers[index]);
        if case.assertions().is_empty() {
            unscored.extend((!turns::is_scored(suite, index)).then_some(case));
        } else if !scoring.any(|it| it.kind == ASSERTIONS) {
            unchecked.push(case);
        }
    }
    let never_checked = |cases: &[&Case]| {
        let message = format!("the assertions of {} are never checked", name_cases(cases));
        Problem::at(&cases[0].place, message)
            .help(format!("widen the `tags` of `{}`, at {}", declared.name, declared.place))
    };
    let must_pass: Vec<&Case> = unchecked.iter().copied().filter(|case| case.must_pass).collect();
    if !must_pass.is_empty() {
        problems.push(never_checked(&must_pass));
    }
    suite.warnings.extend((!unchecked.is_empty()).then(|| never_checked(&unchecked)));
    suite.warnings.extend(unscored.first().map(|first| {
        Problem::at(&first.place, format!("no metric scores {}", name_cases(&unscored)))
            .help("add `assert`, or a metric that takes it in")
    }));
}
