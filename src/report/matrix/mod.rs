//! The entries of a matrix side by side, for every format. This judges nothing.

mod entries;
mod tables;

pub(super) use entries::{
    CaseScores, Cell, DifferingCase, Entry, SideBySide, is_clearly_better, side_by_side,
};
