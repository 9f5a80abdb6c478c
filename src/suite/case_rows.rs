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
    /// The index of the first case of each block, if the rows were read in blocks.
    block_starts: Vec<usize>,
}

impl CaseRows {
    /// With the cases that are sound. The faults of the others are added to `problems`. The
    /// assertions of rows that are read in blocks go through `attach` on the thread that parsed them.
    pub(super) fn read(
        inline: Vec<Node>,
        files: Option<Files>,
        folder: SuiteFolder<'_>,
        outputs: Outputs,
        attach: &Attach<'_>,
        problems: &mut Problems,
    ) -> (Self, ReadCases) {
        let mut rows = Self { inline, files, block_starts: Vec::new() };
        let mut read = rows.read_in_blocks(attach).unwrap_or_else(|| rows.read_in_turn(problems));
        read.include_files(Includer { folder, stays_in_project: true }, problems);
        read.settle_ids(outputs, problems);
        (rows, read)
    }

    pub fn are_generated(&self) -> bool {
        self.files.as_ref().is_some_and(Files::are_generated)
    }

    /// See [`Files::check_for_unread_calls`]. A case in the suite itself can have no unread key.
    pub(super) fn check_for_unread_calls(&self) -> Result<(), Problems> {
        self.files.as_ref().map_or(Ok(()), Files::check_for_unread_calls)
    }

    fn read_in_blocks(&mut self, attach: &Attach<'_>) -> Option<ReadCases> {
        let files = self.files.as_ref().filter(|_| self.inline.is_empty())?;
        let (mut read, mut block_starts) = (ReadCases::default(), Vec::new());
        let add = |part: &mut ReadCases, mut row| {
            let waiting = part.assertions.len();
            part.add(&mut row).ok()?;
            let is_left = |(index, list): &(usize, Node)| !attach(list, &mut part.cases[*index]);
            let left: Vec<_> = part.assertions.drain(waiting..).filter(is_left).collect();
            part.assertions.extend(left);
            Some(())
        };
        let gather = |part| {
            block_starts.push(read.cases.len());
            read.append(part);
        };
        read.warnings =
            files.read_in_blocks(&[], |_| ReadCases::default(), add, |part| part, gather)?;
        self.block_starts = block_starts;
        Some(read)
    }

    fn read_in_turn(&self, problems: &mut Problems) -> ReadCases {
        let mut read = ReadCases::default();
        self.inline.iter().for_each(|row| _ = problems.keep(read.add(&mut row.clone())));
        read.written = read.cases.len();
        let Some(files) = &self.files else { return read };
        let streamed = files.read(&mut |mut row| {
            problems.keep(read.add(&mut row).map_err(|it| in_columns(Rows::Cases, &row, it)));
        });
        read.warnings = problems.keep(streamed).unwrap_or_default();
        read
    }

    fn each(&self, each: &mut dyn FnMut(Node)) -> Result<Vec<Problem>, Problems> {
        self.inline.iter().cloned().for_each(&mut *each);
        self.files.as_ref().map_or(Ok(Vec::new()), |files| files.read(each))
    }

    /// Streams the recorded reply of each of `cases`, by index.
    pub fn replay(
        &self,
        cases: &[Case],
        deliver: &mut dyn FnMut(usize, Option<Reply>),
    ) -> Result<(), Problems> {
        let mut next = Some(0);
        self.each(&mut |row| next = next.and_then(|next| replay_row(row, cases, next, deliver)))?;
        if next == Some(cases.len()) { Ok(()) } else { Err(changed()) }
    }

    /// The same on every core: each block's replies go through `work` on the thread that parsed them,
    /// and the results are gathered in the order of the cases. `None` if the rows are not in blocks.
    pub fn replay_in_blocks<R: Send>(
        &self,
        cases: &[Case],
        work: impl Fn(Vec<(usize, Option<Reply>)>) -> R + Sync,
        mut gather: impl FnMut(R) + Send,
    ) -> Option<Result<(), Problems>> {
        let files = self.files.as_ref().filter(|_| !self.block_starts.is_empty())?;
        let start = |block: usize| {
            let first = self.block_starts.get(block).copied().unwrap_or(cases.len());
            (first..first, Vec::new())
        };
        let mut next = Some(0);
        let read = files.read_in_blocks(
            &["expected", "relevant", "assert"],
            start,
            |(done, part), row| {
                let mut deliver = |case, reply| part.push((case, reply));
                replay_row(row, cases, done.end, &mut deliver).map(|next| done.end = next)
            },
            |(done, part)| (done, work(part)),
            |(done, part)| {
                next = (next == Some(done.start)).then_some(done.end);
                gather(part);
            },
        );
        Some(if read.is_some() && next == Some(cases.len()) { Ok(()) } else { Err(changed()) })
    }
}

/// Delivers the replies of the row that held the case at `index`, and returns the index after them.
/// `None` if this is no longer that row.
fn replay_row(
    mut row: Node,
    cases: &[Case],
    index: usize,
    deliver: &mut dyn FnMut(usize, Option<Reply>),
) -> Option<usize> {
    let mut history = None;
    let mut replay_half = |half: &mut Node, index: usize| {
        let case = cases.get(index).filter(|case| {
            half.get("input")
                .is_some_and(|input| case.input.is_written_as(input) || names_a_file(input))
        })?;
        let mut reply = Reply::take_from(half).ok()?;
        if let Some(reply) = reply.as_mut().filter(|_| case.turn().is_some()) {
            reply.keep_last_turn(case);
            reply.history = history.take();
            history = Some(reply.next_history(case));
        }
        deliver(index, reply);
        Some(index + 1)
    };
    if let Some(turns) = turns::rows(&row) {
        return turns.ok()?.iter_mut().try_fold(index, |next, turn| replay_half(turn, next));
    }
    let next = replay_half(&mut row, index)?;
    row.get_mut("negated").map_or(Some(next), |half| replay_half(half, next))
}

fn changed() -> Problems {
    Problem::new("the dataset changed while it was being read").help("run the suite again").into()
}
