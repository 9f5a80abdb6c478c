//! The report for a job summary or a pull request's comment. It is put together from whole blocks,
//! the most pressing first, for as long as there is room.

mod syntax;

use std::slice;

use self::syntax::{cell, code, details, fenced, html_code, name_cell, prose, table};
use super::figures::{and_more, more_of};
use super::matrix::{SideBySide, side_by_side};
use super::outputs::Extent;
use super::overview::{self, Standing, counts};
use super::summary::{alerts, remarks, state};
use super::tables::Rows;
use super::{Paint, agreement, mutants, preference};
use crate::error::Place;
use crate::outcome::{Outcome, PreferenceOutcome};
use crate::suite::Test;
use crate::text::{counted, excerpt, plain, thousands};

/// The report's size in bytes. A comment holds 65,536 characters, and CI adds some of its own.
const ROOM: usize = 60_000;
const MOST_ROWS: usize = 40;
const MOST_FAILURES_OF_A_SUITE: usize = 20;
const MOST_DISAGREEMENTS: usize = 20;
const MOST_WARNINGS: usize = 10;
const LONGEST_MESSAGE: usize = 3_000;
/// The list of mutants is its suite's only failure.
const LONGEST_LIST: usize = 12_000;
const LONGEST_SENTENCE: usize = 400;
const LONGEST_NAME: usize = 200;

pub(super) fn render(outcomes: &[Outcome]) -> String {
    let (standing, verdict, caveats) = overview::headline(outcomes);
    let suites = overview::by_standing(outcomes);
    let mut report = format!("## {} evalgate: {verdict}{caveats}\n\n", mark(standing));
    let mut room = Room(ROOM - report.len());
    if suites.len() > 1 {
        room.add(&mut report, &overview(&suites));
    }

    let mut sections: Vec<Section> = suites.into_iter().map(Section::new).collect();
    let failed = sections.iter().take_while(|section| !section.failures.is_empty()).count();
    for turn in 0..MOST_FAILURES_OF_A_SUITE {
        sections[..failed].iter_mut().for_each(|section| section.add_failure(turn, &mut room));
    }
    // Failures have the first claim on the room, but a matrix is read before its entries.
    let matrices = side_by_side(outcomes);
    let matrices_left_out =
        matrices.iter().filter(|it| !room.add(&mut report, &matrix(it))).count();
    sections[failed..].iter_mut().for_each(|section| section.open(&mut room));
    sections.iter_mut().for_each(|section| section.add_losses(&mut room));
    sections.iter_mut().for_each(|section| section.add_extras(&mut room));

    report.extend(sections.iter().map(|section| section.text.as_str()));
    report += &left_out(&sections, matrices_left_out);
    report.trim_end().to_owned() + "\n"
}

fn mark(standing: Standing) -> &'static str {
    match standing {
        Standing::Failed => "❌",
        Standing::Doubtful => "⚠️",
        Standing::Passed => "✅",
        Standing::Untested => "➖",
    }
}

/// The bytes that are left.
struct Room(usize);

impl Room {
    /// Adds a block only if all of it fits, and returns whether it did.
    fn add(&mut self, text: &mut String, block: &str) -> bool {
        let Some(left) = self.0.checked_sub(block.len()) else { return false };
        self.0 = left;
        text.push_str(block);
        true
    }
}

/// The blocks about one suite that fitted.
struct Section<'a> {
    outcome: &'a Outcome,
    text: String,
    failures: Vec<&'a Test>,
    failures_shown: usize,
    tables_left_out: usize,
    warnings_shown: usize,
    other_tables: Vec<Rows>,
}

impl<'a> Section<'a> {
    fn new(outcome: &'a Outcome) -> Self {
        Self {
            outcome,
            text: String::new(),
            failures: overview::failures(outcome),
            failures_shown: 0,
            tables_left_out: 0,
            warnings_shown: 0,
            other_tables: Vec::new(),
        }
    }

    fn is_shown(&self) -> bool {
        !self.text.is_empty()
    }

    /// Starts the section with its title, its scores and the remarks on them.
    fn open(&mut self, room: &mut Room) {
        let outcome = self.outcome;
        let mark_of_suite = format!("{} ", mark(Standing::of_suite(outcome)));
        let title =
            title(&mark_of_suite, &outcome.name, &outcome.file, &state(outcome, Paint::NONE));
        let is_shown = room.add(&mut self.text, &title);
        for alert in alerts(outcome).iter().take(MOST_WARNINGS).filter(|_| is_shown) {
            let alert = sentence(&excerpt(alert, LONGEST_SENTENCE));
            room.add(&mut self.text, &format!("{} {alert}\n\n", mark(Standing::Doubtful)));
        }
        if let Some(mutation) = outcome.mutation().filter(|_| is_shown) {
            let mut block =
                String::from_iter(mutants::tables(mutation).iter().map(|it| figures(it, [])));
            block.extend(mutants::remarks(mutation).iter().map(|remark| sentence(remark) + "\n\n"));
            // A failure lists them itself.
            let list = mutants::list(mutation, mutants::MOST_LISTED, Paint::NONE);
            if outcome.passed() && !list.is_empty() {
                block += &details("Mutants that got through", &fenced(list.trim_end()), false);
            }
            self.tables_left_out += usize::from(!room.add(&mut self.text, &block));
        }
        let Some(results) = outcome.results().filter(|_| is_shown) else { return };
        let (scores, others) = overview::tables(results);
        self.other_tables = others;
        let marks =
            overview::scored_names(results).map(|name| mark(Standing::of_metric(outcome, name)));
        let mut block = scores.map_or_else(String::new, |rows| figures(&rows, marks));
        let remarks = remarks(results, outcome, true);
        block.extend(remarks.iter().map(|remark| sentence(remark) + "\n\n"));
        self.tables_left_out += usize::from(!room.add(&mut self.text, &block));
    }

    fn add_failure(&mut self, turn: usize, room: &mut Room) {
        if turn == 0 {
            self.open(room);
        }
        let Some(test) = self.failures.get(turn).filter(|_| self.is_shown()) else { return };
        let longest = if **test == Test::Mutants { LONGEST_LIST } else { LONGEST_MESSAGE };
        let message = overview::short_message(self.outcome, test, longest);
        let summary =
            format!("{} {}", mark(Standing::Failed), html_code(&test.name(&self.outcome.name)));
        let block = details(&summary, &fenced(&message), turn == 0);
        self.failures_shown += usize::from(room.add(&mut self.text, &block));
    }

    /// Adds the cases that each `preference` lost, folded. It halves their number until they fit.
    fn add_losses(&mut self, room: &mut Room) {
        let Some(results) = self.outcome.results().filter(|_| self.is_shown()) else { return };
        for (title, PreferenceOutcome { losses, .. }) in preference::with_losses(results) {
            let mut counts =
                std::iter::successors(Some(losses.len()), |it| (*it > 1).then(|| it / 2));
            let fits = counts.any(|most| {
                let lines = preference::losses(results, losses, (most, Extent::Brief), Paint::NONE);
                let block = details(&html_code(&title), &fenced(&lines.join("\n")), false);
                // The other suites need room too.
                block.len() <= room.0 / 2 && room.add(&mut self.text, &block)
            });
            self.tables_left_out += usize::from(!fits);
        }
    }

    /// Adds the warnings, the other tables and the disagreements with labels, folded.
    fn add_extras(&mut self, room: &mut Room) {
        if !self.is_shown() {
            return;
        }
        let warnings = &self.outcome.warnings;
        let line = |warning| excerpt(&plain(&format!("{warning}")), LONGEST_SENTENCE);
        let lines: Vec<String> = warnings.iter().take(MOST_WARNINGS).map(line).collect();
        let summary =
            format!("{} {}", mark(Standing::Doubtful), counted(warnings.len(), "warning"));
        if !lines.is_empty()
            && room.add(&mut self.text, &details(&summary, &fenced(&lines.join("\n")), false))
        {
            self.warnings_shown = lines.len();
        }
        let tables: String = self.other_tables.iter().map(|rows| figures(rows, [])).collect();
        if !tables.is_empty() && !room.add(&mut self.text, &details("More figures", &tables, false))
        {
            self.tables_left_out += self.other_tables.len();
        }
        for (name, found) in self.outcome.results().into_iter().flat_map(agreement::disputed) {
            let summary = format!("{} {}", html_code(&plain(name)), agreement::heading(found));
            let rows = agreement::lines(found, MOST_DISAGREEMENTS, Paint::NONE).join("\n");
            let block = details(&summary, &fenced(&rows), false);
            self.tables_left_out += usize::from(!room.add(&mut self.text, &block));
        }
    }
}

fn title(mark: &str, name: &str, file: &Place, subtitle: &str) -> String {
    let [name, file] = [name, &file.to_string()].map(|it| code(&excerpt(&plain(it), LONGEST_NAME)));
    format!("### {mark}{name}\n\nIn {file}: {}\n\n", sentence(subtitle))
}

fn sentence(words: &str) -> String {
    prose(&excerpt(words, LONGEST_SENTENCE))
}

fn matrix(matrix: &SideBySide<'_>) -> String {
    const MOST_CASES: usize = 20;
    let mut block = title("", matrix.name, matrix.file, &matrix.subtitle());
    let tables = [Some(matrix.score_rows(Paint::NONE)), matrix.call_rows()];
    block.extend(tables.iter().flatten().filter(|it| it.len() > 1).map(|it| figures(it, [])));
    block.extend(matrix.remarks().iter().map(|remark| format!("{}\n\n", sentence(remark))));
    let Some(cases) = matrix.case_rows(MOST_CASES) else {
        return format!("{block}{}\n\n", matrix.disagreement());
    };
    let more = more_of(matrix.differing.len(), MOST_CASES, "case").map(|it| it + "\n\n");
    let body = figures(&cases, []) + &more.unwrap_or_default();
    block + &details(&matrix.disagreement(), &body, false)
}

fn overview(suites: &[&Outcome]) -> String {
    let row = |outcome: &&Outcome| {
        let [passed, failed, ignored] = counts(slice::from_ref(outcome));
        let name = name_cell(&plain(&outcome.name));
        let counts = [failed, passed, ignored].map(thousands);
        let name = format!("{} {name}", mark(Standing::of_suite(outcome)));
        [name].into_iter().chain(counts).collect()
    };
    let headings = ["suite", "failed", "passed", "ignored"].map(String::from).into();
    first_rows(headings, suites.iter().map(row))
}

/// A table whose first column holds names, each after its mark if it has one.
fn figures<'a>(rows: &Rows, marks: impl IntoIterator<Item = &'a str>) -> String {
    let mut marks = marks.into_iter();
    let row = |row: &Vec<String>| {
        let mark = marks.next().map_or_else(String::new, |mark| format!("{mark} "));
        let figures = row[1..].iter().map(|text| cell(text));
        [mark + &name_cell(&row[0])].into_iter().chain(figures).collect()
    };
    first_rows(rows[0].iter().map(|heading| cell(heading)).collect(), rows[1..].iter().map(row))
}

fn first_rows(headings: Vec<String>, rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let last = and_more(rows.len(), MOST_ROWS).map(|more| vec![more]);
    table(&[headings].into_iter().chain(rows.take(MOST_ROWS)).chain(last).collect::<Vec<_>>())
}

fn left_out(sections: &[Section], matrices: usize) -> String {
    let sum = |count: fn(&Section) -> usize| sections.iter().map(count).sum::<usize>();
    let counts = [
        (sum(|section| usize::from(!section.is_shown())), "suite"),
        (sum(|section| section.failures.len() - section.failures_shown), "failure"),
        (sum(|section| section.outcome.warnings.len() - section.warnings_shown), "warning"),
        (sum(|section| section.tables_left_out) + matrices, "table"),
    ];
    let counts = counts.into_iter().filter(|&(count, _)| count > 0);
    let parts: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
    if parts.is_empty() {
        return String::new();
    }
    format!("**Left out for length:** {}. The text and JSON reports have them.", parts.join(", "))
}
