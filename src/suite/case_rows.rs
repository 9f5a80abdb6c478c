//! Where a suite's cases are written. Recorded replies are large, so they are left there, and read
//! again when they are scored.

use super::cases::ReadCases;
use super::turns;
use crate::baseline::Outputs;
use crate::case::{Case, Reply};
use crate::dataset::{Files, Includer, Rows, in_columns, names_a_file};
use crate::disk::SuiteFolder;
use crate::document::Node;
use crate::error::{Problem, Problems};

/// Gives a case its `assert`, and says whether it could.
type Attach<'a> = dyn Fn(&Node, &mut Case) -> bool + Sync + 'a;

pub(crate) struct CaseRows {
    pub(super) inline: Vec<Node>,
    files: Option<Files>,
    /// The index of the first case of each block of `files`.
    block_starts: Vec<usize>,
}

impl CaseRows {
    /// Also returns the cases that are sound, and adds the faults of the others to `problems`. A
    /// dataset's assertions go through `attach` on the thread that parsed their row.
    pub(super) fn read(
        inline: Vec<Node>,
        mut files: Option<Files>,
        folder: SuiteFolder<'_>,
        outputs: Outputs,
        attach: &Attach<'_>,
        problems: &mut Problems,
    ) -> (Self, ReadCases) {
        let (mut read, mut block_starts) = (ReadCases::default(), Vec::new());
        inline.iter().for_each(|row| _ = problems.keep(read.add(&mut row.clone())));
        read.written = read.cases.len();
        read.include_inputs(Includer { folder, stays_in_project: false }, problems);
        let add = |(block, faults): &mut (ReadCases, Problems), mut row| {
            let waiting = block.assertions.len();
            faults.keep(block.add(&mut row).map_err(|it| in_columns(Rows::Cases, &row, it)));
            let is_attached =
                |(index, list): &mut (usize, Node)| attach(list, &mut block.cases[*index]);
            block.assertions.extract_if(waiting.., is_attached).for_each(drop);
        };
        if let Some(files) = &mut files {
            problems.keep(files.draw_samples());
            let gather = |(block, faults)| {
                block_starts.push(read.cases.len());
                read.append(block);
                problems.extend(faults);
            };
            let warnings = files.read_in_blocks(|_| Default::default(), add, |it| it, gather);
            read.warnings = problems.keep(warnings).unwrap_or_default();
        }
        let includer = Includer { folder, stays_in_project: true };
        read.include_inputs(includer, problems);
        read.assertions.retain_mut(|(index, list)| {
            *index < read.written || problems.keep(includer.include("assert", list)).is_some()
        });
        read.assign_ids(outputs, problems);
        (Self { inline, files, block_starts }, read)
    }

    pub fn are_generated(&self) -> bool {
        self.files.as_ref().is_some_and(Files::are_generated)
    }

    pub fn are_narrowed(&self) -> bool {
        self.files.as_ref().is_some_and(Files::are_narrowed)
    }

    /// Only the files are checked, since a case in the suite itself can have no unread key.
    pub(super) fn check_for_unread_calls(&self) -> Result<(), Problems> {
        self.files.as_ref().map_or(Ok(()), Files::check_for_unread_calls)
    }

    /// Streams the recorded reply of each of `cases`, by index.
    pub fn replay(
        &self,
        cases: &[Case],
        deliver: &mut dyn FnMut(usize, Option<Reply>),
    ) -> Result<(), Problems> {
        let mut next = Some(0);
        let mut each = |row| next = next.and_then(|next| replay_row(row, cases, next, deliver));
        self.inline.iter().cloned().for_each(&mut each);
        self.files.as_ref().map(|files| files.read(&mut each)).transpose()?;
        if next == Some(cases.len()) { Ok(()) } else { Err(changed()) }
    }

    /// Does the same on every core: each block's replies go through `work` on the thread that parsed them,
    /// and the results are gathered in the order of the cases. Returns `None` if the rows are not all in blocks.
    pub fn replay_in_blocks<R: Send>(
        &self,
        cases: &[Case],
        work: impl Fn(Vec<(usize, Option<Reply>)>) -> R + Sync,
        mut gather: impl FnMut(R) + Send,
    ) -> Option<Result<(), Problems>> {
        let is_in_blocks = self.inline.is_empty() && self.block_starts.len() > 1;
        let files = self.files.as_ref().filter(|_| is_in_blocks)?;
        let mut next = Some(0);
        let read = files.read_in_blocks(
            |block| {
                let first = self.block_starts.get(block).copied();
                (first, first, Vec::new())
            },
            |(_, end, replies), row| {
                let mut deliver = |case, reply| replies.push((case, reply));
                *end = end.and_then(|end| replay_row(row, cases, end, &mut deliver));
            },
            |(first, end, replies)| (first, end, work(replies)),
            |(first, end, result)| {
                next = end.filter(|_| next == first);
                gather(result);
            },
        );
        Some(if read.is_ok() && next == Some(cases.len()) { Ok(()) } else { Err(changed()) })
    }
}

/// Delivers the replies of the row that held the case at `index`, and returns the index after them.
/// `None` if this is no longer that row.
fn replay_row(
    row: Node,
    cases: &[Case],
    index: usize,
    deliver: &mut dyn FnMut(usize, Option<Reply>),
) -> Option<usize> {
    let mut history = None;
    let mut replay_half = |half: &Node, index: usize| {
        let case = cases.get(index).filter(|case| {
            half.get("input")
                .is_some_and(|input| case.input.is_written_as(input) || names_a_file(input))
        })?;
        let mut reply = Reply::in_row(half).ok()?;
        if let Some(reply) = reply.as_mut().filter(|_| case.turn().is_some()) {
            reply.keep_last_turn(case);
            reply.history = history.take();
            history = Some(reply.next_history(case));
        }
        deliver(index, reply);
        Some(index + 1)
    };
    if let Some(turns) = turns::rows(&row) {
        return turns.ok()?.iter().try_fold(index, |next, turn| replay_half(turn, next));
    }
    let next = replay_half(&row, index)?;
    row.get("negated").map_or(Some(next), |half| replay_half(half, next))
}

fn changed() -> Problems {
    Problem::new("the dataset changed while it was being read").help("run the suite again").into()
}
