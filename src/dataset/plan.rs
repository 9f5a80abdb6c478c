//! Which column fills which field.

use super::columns::{Columns, missing, or_leave_out};
use super::exports::Export;
use super::fields::{EITHER_SIDE, Field, Rows, squash};
use super::promptfoo::is_of_assertions;
use crate::document::Entry;
use crate::error::{Place, Problem, listed};
use crate::setting::Located;

/// The fields that add checks, so that nothing else fails if their column is misspelt.
const CHECKS: [&str; 3] = ["assert", "expected_calls", "must_pass"];
const MAPS: [&str; 2] = ["label", "exact"];
/// One letter away from a field, and words of their own.
const NO_SLIPS: [&str; 5] = ["assent", "asset", "message", "stage", "turn"];

/// How to read the rows that have one set of columns.
#[derive(Default)]
pub(super) struct Plan {
    pub fills: Vec<Fill>,
    /// The fields of each turn, whose picks take that turn as their only column.
    pub of_turns: Vec<Fill>,
    pub warnings: Vec<Problem>,
    pub has_parts: bool,
    /// The columns that hold promptfoo's assertions.
    pub assertions: Vec<usize>,
    /// The columns' names, which a table's rows do not repeat. Only the search for calls needs them.
    pub names: Vec<String>,
}

pub(super) struct Fill {
    pub field: &'static Field,
    /// The columns that fill the field: exactly one, unless `makes_map` is set.
    pub picks: Vec<Pick>,
    pub makes_map: bool,
    pub export: Option<Export>,
}

pub(super) struct Pick {
    /// The column's name as the suite spells it, or else as the file does.
    pub name: String,
    pub column: usize,
    /// The keys or positions that lead to a value inside the column.
    pub path: Vec<String>,
    /// Another pick reads the column, so its value cannot be moved.
    pub is_shared: bool,
}

impl Plan {
    /// Works out how to read rows that have the keys of `header`.
    pub fn new(
        columns: &Columns,
        rows: Rows,
        header: &[Entry],
        place: &Place,
    ) -> Result<Self, Problem> {
        let squashed = header.iter().map(|column| squash(&column.key)).collect();
        let mut planner = Planner { columns, rows, header, squashed, plan: Plan::default() };
        for field in rows.fields() {
            planner.fill_as_told(field)?;
        }
        for field in rows.fields() {
            planner.fill_by_name(field)?;
        }
        planner.fill_from_answer()?;
        planner.fill_maps();
        planner.find_assertions();
        planner.check_needs(place)?;
        planner.check_unused()?;
        Ok(planner.finish())
    }
}

struct Planner<'a> {
    columns: &'a Columns,
    rows: Rows,
    header: &'a [Entry],
    squashed: Vec<String>,
    plan: Plan,
}

impl Planner<'_> {
    fn fill(&self, field: &str) -> Option<&Fill> {
        self.plan.fills.iter().find(|fill| fill.field.name == field)
    }

    /// The field of this name, if no column has been chosen for it yet.
    fn open(&self, name: &str) -> Option<&'static Field> {
        let is_open = self.columns.choice(name).is_none() && self.fill(name).is_none();
        self.rows.fields().iter().find(|field| is_open && field.name == name)
    }

    fn users(&self, column: usize) -> impl Iterator<Item = &'static Field> {
        let uses = move |fill: &&Fill| fill.picks.iter().any(|pick| pick.column == column);
        self.plan.fills.iter().filter(uses).map(|fill| fill.field)
    }

    /// The columns whose name fits `field` and which no other field has taken. Under `expected:
    /// output`, that column must not also be the output, or every case would pass.
    fn free(&self, field: &Field, is_named: impl Fn(&str) -> bool) -> Vec<usize> {
        let is_free =
            |column| field.kind.is_label() || self.users(column).all(|user| user.kind.is_label());
        (0..self.header.len()).filter(|&at| is_named(&self.squashed[at]) && is_free(at)).collect()
    }

    fn one_of(&self, field: &Field, found: &[usize]) -> Result<Option<usize>, Problem> {
        let &[first, second, ..] = found else { return Ok(found.first().copied()) };
        let (first, second, name) = (&self.header[first], &self.header[second], field.name);
        Err(if first.key == second.key {
            Problem::at(&second.place, format!("two columns are named `{}`", first.key))
                .help("rename or remove one of them")
        } else {
            let message =
                format!("`{}` and `{}` could each be the `{name}`", first.key, second.key);
            Problem::at(&second.place, message)
                .help(format!("say which in the suite, like `columns: {{{name}: {}}}`", first.key))
        })
    }

    /// The column that the suite calls `name`. An exact match wins over one after [`squash`].
    fn find(&self, field: &Field, name: &str) -> Result<Option<usize>, Problem> {
        let all = || 0..self.header.len();
        let mut found: Vec<usize> = all().filter(|&at| self.header[at].key == name).collect();
        let squashed = squash(name);
        if found.is_empty() && !squashed.is_empty() {
            found.extend(all().filter(|&at| self.squashed[at] == squashed));
        }
        self.one_of(field, &found)
    }

    fn fill_as_told(&mut self, field: &'static Field) -> Result<(), Problem> {
        let Some(choice) = self.columns.choice(field.name) else { return Ok(()) };
        let mut picks = Vec::new();
        for Located { value: name, .. } in &choice.columns {
            let pick = |column, path| Pick { name: name.clone(), column, path, is_shared: false };
            if let Some(column) = self.find(field, name)? {
                picks.push(pick(column, Vec::new()));
            } else if let Some((outer, inner)) = name.split_once('.')
                && let Some(column) = self.find(field, outer)?
            {
                picks.push(pick(column, inner.split('.').map(String::from).collect()));
            }
        }
        if !picks.is_empty() {
            self.add(field, picks, choice.makes_map);
        }
        Ok(())
    }

    fn add(&mut self, field: &'static Field, picks: Vec<Pick>, makes_map: bool) {
        let column = &self.header[picks[0].column].key;
        let export = Export::of(field, column, picks[0].path.last().unwrap_or(column));
        let export = export.filter(|_| !makes_map);
        self.plan.fills.push(Fill { field, picks, makes_map, export });
    }

    fn add_one(&mut self, field: &'static Field, found: &[usize]) -> Result<(), Problem> {
        if let Some(column) = self.one_of(field, found)? {
            let name = self.header[column].key.clone();
            self.add(field, vec![Pick { name, column, path: Vec::new(), is_shared: false }], false);
        }
        Ok(())
    }

    fn fill_by_name(&mut self, field: &'static Field) -> Result<(), Problem> {
        if self.columns.choice(field.whole()).is_some() {
            return Ok(());
        }
        let name = squash(field.name);
        let mut own = self.free(field, |column| column == name);
        // A MongoDB export has `_id` beside `id`.
        if own.iter().any(|&at| self.header[at].key == field.name) {
            own.retain(|&at| !self.header[at].key.starts_with('_'));
        }
        let others = self.free(field, |column| field.others.contains(&column));
        if let ("input", [_], Some(&other)) = (field.name, own.as_slice(), others.first()) {
            let Entry { key, place, .. } = &self.header[other];
            let ignored = Problem::at(place, format!("`{key}` is ignored, as there is an `input`"))
                .help(format!(
                    "take both with `columns: {{input: [{key}, input]}}`, or say which is meant, like `columns: {{input: input}}`"
                ));
            // In Alpaca's layout the `input` only adds to the instruction.
            if self.rows == Rows::Cases && self.squashed[other] == "instruction" {
                return Err(ignored);
            }
            self.plan.warnings.push(ignored);
        }
        self.add_one(field, if own.is_empty() { &others } else { &own })
    }

    /// Columns like `label.tone` make a map. A plain `label` beside them gets the empty key.
    fn fill_maps(&mut self) {
        let is_map = |it: &&Field| self.rows == Rows::Calibration && MAPS.contains(&it.name);
        for field in Vec::from_iter(self.rows.fields().iter().filter(is_map)) {
            let pick = |(column, entry): (usize, &Entry)| {
                let (_, key) = entry.key.split_once('.').filter(|it| squash(it.0) == field.name)?;
                Some(Pick { name: key.trim().into(), column, path: Vec::new(), is_shared: false })
            };
            let mut picks: Vec<Pick> = self.header.iter().enumerate().filter_map(pick).collect();
            if !picks.is_empty() && self.columns.choice(field.name).is_none() {
                let plain = self.plan.fills.extract_if(.., |it| it.field.name == field.name);
                let plain = plain.flat_map(|it| it.picks);
                picks.extend(plain.map(|pick| Pick { name: String::new(), ..pick }));
                self.add(field, picks, true);
            }
        }
    }

    fn fill_from_answer(&mut self) -> Result<(), Problem> {
        let (expected, output) = (self.open("expected"), self.open("output"));
        let Some(field) = expected.or(output) else { return Ok(()) };
        let found = self.free(field, |column| column == EITHER_SIDE);
        let Some(Entry { key, place, .. }) = found.first().map(|&at| &self.header[at]) else {
            return Ok(());
        };
        let either = format!("`{key}` could be the expected answer or the output");
        let help = format!("say which in the suite: `columns: {{output: {key}}}`");
        match (expected, self.fill("expected")) {
            (None, _) if self.columns.choice("expected").is_some() => return Ok(()),
            (None, Some(Fill { picks, .. })) => {
                let gold = &picks[0].name;
                return Err(Problem::at(place, format!("beside `{gold}`, {either}"))
                    .help(format!("{help}, or `columns: {{expected: {gold}}}` to leave it out")));
            }
            (Some(_), _) if output.is_some() && self.fill("contexts").is_some() => {
                let message =
                    format!("beside `contexts`, {either}; it is read as the expected one");
                let help = format!("{help} or `columns: {{expected: {key}}}`");
                self.plan.warnings.push(Problem::at(place, message).help(help));
            }
            _ => {}
        }
        self.add_one(field, &found)
    }

    /// A column that the suite names for another field is only that field. In a suite without
    /// assertions, so is an `__expected` that stands alone and gives the expected answer.
    fn find_assertions(&mut self) {
        if self.rows != Rows::Cases
            || self.columns.choice("assert").is_some_and(|it| it.columns.is_empty())
        {
            return;
        }
        let is_named = |key: &str| self.columns.named().any(|column| column.value == key);
        let holds =
            |&at: &usize| is_of_assertions(&self.header[at].key) && !is_named(&self.header[at].key);
        let columns: Vec<usize> = (0..self.header.len()).filter(holds).collect();
        let is_unused = |&at: &usize| self.users(at).next().is_none();
        if self.columns.are_for_assertions || columns.iter().any(is_unused) {
            self.plan.assertions = columns;
        }
    }

    fn check_needs(&self, place: &Place) -> Result<(), Problem> {
        let is_met = |group: &[&str]| group.iter().any(|name| self.fill(name).is_some());
        let Some(group) = self.rows.needs().iter().find(|group| !is_met(group)) else {
            return Ok(());
        };
        let keys = || self.header.iter().map(|column| column.key.as_str());
        if let Some(named) =
            group.iter().find_map(|name| self.columns.choice(name)?.columns.first())
        {
            return Err(missing(named, place, keys()));
        }
        let name = group[0];
        let found = listed(keys().map(|key| key.chars().take(40).collect::<String>()));
        let found = if found.is_empty() { "none".into() } else { found };
        Err(Problem::at(place, format!("no column holds the `{name}`; the columns are {found}"))
            .help(format!(
                "name one `{name}`, or say which it is under `columns`, like `{{path: …, columns: {{{name}: …}}}}`"
            )))
    }

    /// A column that looks like a slip for a field is an error if the suite would then check less.
    fn check_unused(&mut self) -> Result<(), Problem> {
        for (at, Entry { key, place, .. }) in self.header.iter().enumerate() {
            let name = self.squashed[at].as_str();
            if self.users(at).next().is_some()
                || self.columns.knows(self.rows, key)
                || is_of_assertions(key)
            {
                continue;
            }
            let meant = match name {
                "context" => self.open("contexts").filter(|_| self.fill("output").is_some()),
                _ => (self.rows.fields().iter())
                    .filter_map(|field| self.open(field.name))
                    .find(|field| is_slip(name, field)),
            };
            let Some(Field { name, .. }) = meant else { continue };
            let ignored = Problem::at(place, format!("the column `{key}` is ignored"))
                .help(format!("did you mean `{name}`?"));
            if CHECKS.contains(name) {
                return Err(or_leave_out(name, ignored));
            }
            self.plan.warnings.push(ignored);
        }
        Ok(())
    }

    /// Under `turns: talk`, a field that is read from `talk.*.text` belongs to each turn.
    fn separate_turns(&mut self) {
        let Some(turns) = self.fill("turns").map(|fill| &fill.picks[0]) else { return };
        let (column, start) = (turns.column, [&turns.path[..], &["*".into()]].concat());
        let is_inside = |pick: &Pick| pick.column == column && pick.path.starts_with(&start);
        let Plan { fills, of_turns, .. } = &mut self.plan;
        of_turns.extend(fills.extract_if(.., |fill| fill.picks.iter().all(is_inside)));
        for pick in of_turns.iter_mut().flat_map(|fill| &mut fill.picks) {
            pick.path.drain(..start.len());
            (pick.column, pick.is_shared) = (0, true);
        }
    }

    fn finish(mut self) -> Plan {
        self.separate_turns();
        let picks = self.plan.fills.iter().flat_map(|fill| &fill.picks);
        let used: Vec<usize> = picks.map(|pick| pick.column).collect();
        for pick in self.plan.fills.iter_mut().flat_map(|fill| &mut fill.picks) {
            pick.is_shared = used.iter().filter(|&&column| column == pick.column).count() > 1;
        }
        if self.columns.are_for_calls {
            self.plan.names = self.header.iter().map(|column| column.key.clone()).collect();
        }
        self.plan.has_parts = self.plan.fills.iter().any(|fill| fill.field.is_part());
        self.plan
    }
}

/// Whether `typed` is a typo for the field. This is stricter than the suggestions in errors, since
/// a file may well have unrelated columns.
fn is_slip(typed: &str, field: &Field) -> bool {
    let is_near = |name: &str| {
        let slips = if name.len() >= 8 && typed.len() >= 8 { 2 } else { 1 };
        typed.len().abs_diff(name.len()) <= slips
            && typed.as_bytes().first() == name.as_bytes().first()
            && strsim::osa_distance(typed, name) <= slips
    };
    let name = squash(field.name);
    (name.len() > 2 && is_near(&name) && !NO_SLIPS.contains(&typed))
        || (field.name == "assert" && typed == "assertions")
        || field.others.iter().any(|other| other.len() > 6 && is_near(other))
        || (field.name == "expected" && strsim::osa_distance(typed, EITHER_SIDE) == 1)
}
