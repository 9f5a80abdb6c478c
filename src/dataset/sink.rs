//! Turns the rows of any format from columns into fields.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::columns::{self, Columns};
use super::exports::{self, Export};
use super::fields::{Kind, Rows};
use super::lookup::{Values, reach, value_of};
use super::mixed::OutputShapes;
use super::plan::{Fill, Pick, Plan};
use super::{agents, cell, promptfoo};
use crate::case::{ToolCall, may_hold_calls, states_calls};
use crate::document::{Entry, Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::Located;
use crate::text::excerpt;

/// How many sets of keys are remembered with their plans.
const MOST_PLANS: usize = 64;
const MOST_WARNINGS: usize = 20;
const MOST_COLUMNS: usize = 20_000;

/// Takes the rows of one file.
pub(super) struct Sink<'a> {
    pub rows: Rows,
    pub columns: &'a Columns,
    pub found: Findings,
    /// How many SQuAD paragraphs came before, in this file and earlier ones. It gives the next its id.
    pub paragraphs: usize,
    each: &'a mut dyn FnMut(Node),
    /// The most recently used comes first. The plan is `None` for keys whose error was already reported.
    plans: Vec<(Vec<String>, Option<Rc<Plan>>)>,
}

/// What was noticed in the rows of a file, or of one block of it.
#[derive(Default)]
pub(super) struct Findings {
    pub problems: Problems,
    /// The messages of the problems that are about a row's keys, and are given once for a file.
    about_keys: Vec<String>,
    warnings: Vec<Problem>,
    outputs: OutputShapes,
    /// The columns that the suite names and no row has had yet.
    unseen: Vec<Located<String>>,
    /// The columns seen so far, to suggest in place of an unseen one.
    seen: BTreeSet<String>,
    has_rows: bool,
    /// The place of the file's `where`, once a row has matched it.
    matched: Option<Place>,
}

impl Findings {
    pub fn new(columns: &Columns) -> Self {
        Self { unseen: columns.named().cloned().collect(), ..Self::default() }
    }

    /// Whether there are so many problems that further ones would not be shown.
    pub fn is_full(&self) -> bool {
        self.problems.dropped > 0
    }

    /// Adds a warning, unless there is already one with the same message.
    pub fn warn(&mut self, warning: Problem) {
        let is_new = self.warnings.iter().all(|earlier| earlier.message != warning.message);
        if is_new && self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning);
        }
    }

    /// Adds those of the next block.
    pub fn append(&mut self, mut later: Self) {
        later.problems.kept.retain(|problem| !self.about_keys.contains(&problem.message));
        self.problems.extend(later.problems);
        self.about_keys.extend(later.about_keys);
        later.warnings.into_iter().for_each(|warning| self.warn(warning));
        self.outputs.append(later.outputs);
        self.unseen.retain(|column| later.unseen.iter().any(|it| it.value == column.value));
        self.seen.extend(later.seen.into_iter().take(MOST_COLUMNS.saturating_sub(self.seen.len())));
        self.has_rows |= later.has_rows;
        self.matched = self.matched.take().or(later.matched);
    }

    /// Adds the problems of `file` to `problems` once all of it has been read, and returns its warnings.
    pub fn finish(
        mut self,
        file: &Place,
        problems: &mut Problems,
        matched: &mut Vec<Place>,
    ) -> Vec<Problem> {
        matched.extend(self.matched);
        if self.problems.is_empty() && !self.has_rows {
            let help = "check that this is the right file, and that it was saved whole";
            self.problems.push(Problem::at(file, "the file has no rows").help(help));
        } else if self.problems.is_empty() {
            for named in &self.unseen {
                let seen = self.seen.iter().map(String::as_str);
                self.problems.push(columns::missing(named, file, seen));
            }
        }
        problems.extend(self.problems);
        self.outputs.warning().into_iter().chain(self.warnings).collect()
    }
}

impl<'a> Sink<'a> {
    pub fn new(rows: Rows, columns: &'a Columns, each: &'a mut dyn FnMut(Node)) -> Self {
        // A file of labels may be waiting for its first.
        let found = Findings { has_rows: rows == Rows::Calibration, ..Findings::new(columns) };
        Self { rows, columns, each, found, paragraphs: 0, plans: Vec::new() }
    }

    pub fn plan(&mut self, header: &[Entry], place: &Place) -> Result<Plan, Problem> {
        if header.len() > MOST_COLUMNS {
            return Err(Problem::at(place, format!("a row has more than {MOST_COLUMNS} columns"))
                .help("check that this is the right file, and that it has one row to a line"));
        }
        if !self.found.unseen.is_empty() && self.found.seen.len() < MOST_COLUMNS {
            self.found.seen.extend(header.iter().map(|column| column.key.clone()));
        }
        let mut plan = Plan::new(self.columns, self.rows, header, place)?;
        plan.warnings.drain(..).for_each(|warning| self.found.warn(warning));
        Ok(plan)
    }

    /// Whether the suite's `where` keeps this row. If not, the row need not be sound.
    pub fn admits(&mut self, row: &[Entry], values: Values) -> bool {
        let (Some(filter), found) = (&self.columns.filter, &mut self.found) else { return true };
        found.has_rows = true;
        // A turn's column is sought in the first turn.
        found.unseen.retain(|it| value_of(row, &it.value.replace(".*", ".0"), values).is_none());
        if !found.unseen.is_empty() && found.seen.len() < MOST_COLUMNS {
            found.seen.extend(row.iter().map(|column| column.key.clone()));
        }
        let is_kept = filter.admits(row, values);
        found.matched = found.matched.take().or_else(|| is_kept.then(|| filter.place.clone()));
        is_kept
    }

    /// Takes a row that names its own columns.
    pub fn row(&mut self, mut row: Node) {
        agents::correct_sample(&mut row);
        let Value::Map(mut entries) = row.value else {
            let help = "write each row as a map, like {\"input\": \"…\", \"expected\": \"…\"}";
            return self.found.problems.push(row.mismatch("a row").help(help));
        };
        if !self.admits(&entries, Values::Typed) {
            return;
        }
        let fits = |keys: &[String]| {
            keys.len() == entries.len() && keys.iter().zip(&entries).all(|(key, it)| *key == it.key)
        };
        match self.plans.iter().position(|(keys, _)| fits(keys)) {
            Some(0) => {}
            Some(at) => self.plans[..=at].rotate_right(1),
            None => {
                let plan = self.plan(&entries, &row.place);
                self.found.about_keys.extend(plan.as_ref().err().map(|it| it.message.clone()));
                let keys = entries.iter().map(|entry| entry.key.clone()).collect();
                self.plans.truncate(MOST_PLANS - 1);
                self.plans.insert(0, (keys, self.found.problems.keep(plan).map(Rc::new)));
            }
        }
        if let Some(plan) = self.plans[0].1.clone() {
            self.planned(&plan, &mut entries, row.place, Values::Typed);
        }
    }

    /// Takes a row whose `columns` are in the order that `plan` was made for.
    pub fn planned(&mut self, plan: &Plan, columns: &mut [Entry], place: Place, values: Values) {
        self.found.has_rows = true;
        let mut fields = Vec::with_capacity(plan.fills.len());
        let cells =
            plan.assertions.iter().map(|&at| &columns[at].node).filter(|it| !it.is_unfilled());
        let asserted: Result<Vec<_>, _> = cells.map(promptfoo::assertions_in).collect();
        let asserted = asserted.map_err(|problem| columns::or_leave_out("assert", problem));
        let Some(asserted) = self.found.problems.keep(asserted) else { return };
        for fill in &plan.fills {
            // Where it is read as an assertion, a cell need not state an answer.
            let is_asserted = fill.export == Some(Export::Assertion)
                && plan.assertions.contains(&fill.picks[0].column);
            match self.value(fill, columns, values) {
                Err(_) if is_asserted => {}
                Ok(Some(node)) if is_asserted && node.is_unfilled() => {}
                Ok(None) => {}
                Ok(Some(node)) => {
                    let Entry { key, place, .. } = &mut columns[fill.picks[0].column];
                    let is_spare = values == Values::Typed && key == fill.field.name;
                    let key = if is_spare { std::mem::take(key) } else { fill.field.name.into() };
                    fields.push(Entry { key, place: place.clone(), node });
                }
                Err(problem) if fill.field.kind.is_optional() => {
                    let problem = columns::or_leave_out(fill.field.whole(), problem);
                    return self.found.problems.push(problem);
                }
                Err(problem) => return self.found.problems.push(problem),
            }
        }
        if plan.has_parts
            && let Err(problem) = exports::join_parts(&mut fields)
        {
            return self.found.problems.push(problem);
        }
        if let Err(problem) = self.fill_turns(&plan.of_turns, &mut fields) {
            return self.found.problems.push(problem);
        }
        add_assertions(&mut fields, asserted.concat());
        let row = Node { value: Value::Map(fields), place };
        if self.columns.are_for_calls && self.found.problems.is_empty() {
            self.found.problems.keep(check_for_unread_calls(plan, columns, &row));
        }
        (self.each)(row);
    }

    /// Replaces each turn by the fields that `fills` take from it.
    fn fill_turns(&mut self, fills: &[Fill], fields: &mut [Entry]) -> Result<(), Problem> {
        let turns = fields.iter_mut().find(|field| !fills.is_empty() && field.key == "turns");
        let Some(Value::List(turns)) = turns.map(|it| &mut it.node.value) else { return Ok(()) };
        for turn in turns {
            let (mut column, mut own) = ([Entry::new("", turn.take())], Vec::new());
            for fill in fills {
                // ADK leaves out the steps of a turn that is to call nothing.
                let none = Node::list(Vec::new(), turn.place.clone());
                let value = self.value(fill, &mut column, Values::Typed)?;
                let value = value.or((fill.export == Some(Export::Steps)).then_some(none));
                let value = value.filter(|node| node.value != Value::Null);
                own.extend(value.map(|node| Entry::new(fill.field.name, node)));
            }
            turn.value = Value::Map(own);
        }
        Ok(())
    }

    fn value(
        &mut self,
        fill: &Fill,
        columns: &mut [Entry],
        values: Values,
    ) -> Result<Option<Node>, Problem> {
        if fill.makes_map {
            let place = columns[fill.picks[0].column].node.place.clone();
            let entry =
                |pick: &Pick| Some(Entry::new(&pick.name, self.pick(pick, columns, values)?));
            let entries = fill.picks.iter().filter_map(entry).collect();
            return Ok(Some(Node { value: gather(fill.field.kind, entries), place }));
        }
        let (pick, kind) = (&fill.picks[0], fill.field.kind);
        let Some(mut node) = self.pick(pick, columns, values) else { return Ok(None) };
        if values == Values::Cells && pick.path.is_empty() {
            node = cell::read(node, kind, &mut |warning| self.found.warn(warning))?;
        }
        if fill.field.name == "output" {
            self.found.outputs.note(&pick.name, &node);
        }
        if let Some(export) = fill.export {
            node = export.read(node)?;
        }
        Ok((!kind.is_optional() || !node.is_unfilled()).then_some(node))
    }

    fn pick(&mut self, pick: &Pick, columns: &mut [Entry], values: Values) -> Option<Node> {
        let column = &mut columns[pick.column].node;
        let node = if !pick.path.is_empty() {
            reach(column, &pick.path, values)?
        } else if pick.is_shared {
            column.clone()
        } else {
            column.take()
        };
        if !self.found.unseen.is_empty() {
            self.found.unseen.retain(|column| column.value != pick.name);
        }
        Some(node)
    }
}

/// `columns` are what is left once `row` has taken its fields.
fn check_for_unread_calls(plan: &Plan, columns: &[Entry], row: &Node) -> Result<(), Problem> {
    // An empty cell in a column of calls says that there were none.
    let has_column =
        plan.fills.iter().any(|it| ["tool_calls", "messages"].contains(&it.field.name));
    let may_hold = |&at: &usize| {
        let (key, node) = (&plan.names[at], &columns[at].node);
        let parsed = cell::structure(node).filter(|it| it.as_str().is_none());
        let node = parsed.as_ref().unwrap_or(node);
        let picks = || plan.fills.iter().flat_map(|it| &it.picks).filter(|it| it.column == at);
        match picks().next() {
            None => !plan.assertions.contains(&at) && may_hold_calls(key, node),
            // Only a part of this column is read, and the rest is not all suspect.
            Some(_) => picks().all(|it| !it.path.is_empty()) && ToolCall::may_be_in(key, node),
        }
    };
    if has_column || states_calls(row) {
        return Ok(());
    }
    (0..columns.len().min(plan.names.len())).find(may_hold).map_or(Ok(()), |at| {
        let (key, node) = (excerpt(&plan.names[at], 40), &columns[at].node);
        Err(Problem::at(&node.place, format!("this row has no `tool_calls`, and `{key}` may hold some"))
            .help(format!(
                "say which column holds the calls, like `columns: {{tool_calls: {key}}}`, or give each row that made none `tool_calls: []`"
            )))
    })
}

/// Puts `items` after those that the row has under `assert`.
fn add_assertions(fields: &mut Vec<Entry>, items: Vec<Node>) {
    let Some(place) = items.first().map(|item| item.place.clone()) else { return };
    let own = fields.extract_if(.., |field| field.key == "assert").next();
    let own = own.map_or_else(Vec::new, |field| field.node.into_items());
    fields.push(Entry::new("assert", Node::list([own, items].concat(), place)));
}

/// Joins several columns into a map or, for tags and contexts, into a list of the non-empty ones.
fn gather(kind: Kind, entries: Vec<Entry>) -> Value {
    if !matches!(kind, Kind::Tags | Kind::Contexts) {
        return Value::Map(entries);
    }
    let nodes = entries.into_iter().map(|entry| entry.node);
    Value::List(nodes.filter(|node| !node.is_unfilled()).collect())
}
