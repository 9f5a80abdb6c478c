//! `sample`, which gives each case a pseudo-random ticket and keeps those with the lowest.
//!
//! A ticket is a hash of the seed and the case alone, so no other row can change it. Baselines hold
//! the cases that it chose, so it must never change.

use std::collections::HashSet;
use std::sync::Arc;

use super::group::{GroupBy, spelling_of_input};
use crate::case::Digest;
use crate::document::Node;
use crate::error::Problems;
use crate::setting::{Count, Located, Schema, Setting, Share, schema};

/// How many values a [`Digest`] can have.
const TICKETS: f64 = (1u64 << 48) as f64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Size {
    Count(usize),
    Share(f64),
}

impl Setting for Size {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.as_str().is_some_and(|typed| typed.contains(['.', '%'])) {
            Share::read(node).map(|Share(share)| Self::Share(share))
        } else {
            <Count>::read(node).map(|Count(count)| Self::Count(count))
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [<Count>::schema(), Share::schema()]})
    }
}

#[derive(Debug, Clone)]
pub(super) struct Sample {
    pub size: Located<Size>,
    pub seed: u64,
    /// The tickets of the cases to keep, once `Files::draw_samples` has chosen them.
    pub drawn: Option<Arc<HashSet<u64>>>,
}

impl Sample {
    pub fn ticket(&self, row: &Node, group: Option<GroupBy>) -> u64 {
        let mut digest = Digest::default();
        digest.add_number(self.seed);
        // The rows of a group have one input, and may each have an id.
        match row.text_at("id").filter(|_| group.is_none()) {
            Some(id) => _ = digest.add(id),
            None => with_turns(row).for_each(|case| {
                let input = case.get("input").or(case.as_str().and(Some(case)));
                digest.add(&input.map(spelling_of_input).unwrap_or_default());
            }),
        }
        digest.finish()
    }

    pub fn choose(&self, mut tickets: Vec<u64>) -> Vec<u64> {
        tickets.sort_unstable();
        tickets.dedup();
        tickets.truncate(match self.size.value {
            Size::Count(count) => count,
            Size::Share(share) => tickets.partition_point(|&it| (it as f64) < share * TICKETS),
        });
        tickets
    }
}

pub(super) fn with_turns(row: &Node) -> impl Iterator<Item = &Node> {
    [row].into_iter().chain(row.get("turns").into_iter().flat_map(Node::items))
}
