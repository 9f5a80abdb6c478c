//! Pairs a reply's tool calls with the expected ones.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};

use super::matching::{Candidates, Partners, in_any_order, in_listed_order};
use super::options::{Arguments, Order, Rules};
use crate::case::{ExpectedCall, ToolCall};
use crate::document::Node;
use crate::pattern::Index;

/// It holds only the calls that the rules do not ignore.
pub(super) struct CallPairing<'a> {
    pub rules: &'a Rules,
    pub expected: Vec<&'a ExpectedCall>,
    pub actual: Vec<Actual<'a>>,
    pub partners: Partners,
    /// The position of each of `expected` among all that are listed.
    pub listed_at: Vec<usize>,
    /// How many calls the reply made, with those that are ignored.
    pub made: usize,
}

pub(super) struct Actual<'a> {
    pub call: &'a ToolCall,
    /// Its position among all the reply's calls.
    pub position: usize,
    /// The parsed arguments, or why they are not JSON.
    pub arguments: Result<Node, String>,
    pub is_paired: bool,
}

impl<'a> CallPairing<'a> {
    pub fn new(rules: &'a Rules, expected: &'a [ExpectedCall], actual: &'a [ToolCall]) -> Self {
        let (listed_at, expected) =
            expected.iter().enumerate().filter(|(_, call)| rules.counts(&call.name)).unzip();
        let (made, counted) = (actual.len(), actual.iter().enumerate());
        let actual = (counted.filter(|(_, call)| rules.counts(&call.name)))
            .map(|(position, call)| Actual {
                call,
                position,
                arguments: call.parsed(),
                is_paired: false,
            })
            .collect();
        let mut pairing = Self { rules, expected, actual, partners: Vec::new(), listed_at, made };
        pairing.partners = pairing.best();
        for &call in pairing.partners.iter().flatten() {
            pairing.actual[call].is_paired = true;
        }
        pairing
    }

    fn best(&self) -> Partners {
        // With fewer calls, comparing them all is quicker than building an index.
        const FEWEST_INDEXED: usize = 16;
        let parsed = self.actual.iter().enumerate();
        let parsed = parsed.filter_map(|(at, it)| Some((at, it.arguments.as_ref().ok()?)));
        let index = (self.rules.arguments != Arguments::Ignore
            && self.actual.len().min(self.expected.len()) >= FEWEST_INDEXED)
            .then(|| Index::new(parsed, self.rules.leniency()));
        let all: Vec<usize> = (0..self.actual.len()).collect();
        let spellings: Vec<String> = self.expected.iter().map(ToString::to_string).collect();
        let mut distinct: HashMap<&str, Candidates<'_>> = HashMap::new();
        for (&expected, spelling) in self.expected.iter().zip(&spellings) {
            distinct.entry(spelling).or_insert_with(|| {
                let few = index.as_ref().and_then(|it| it.candidates(expected.arguments.as_ref()?));
                let compare = move |call: usize| self.fits(expected, &self.actual[call]);
                Candidates::new(few.unwrap_or(Cow::Borrowed(&all)), compare)
            });
        }
        let candidates: Vec<_> = spellings.iter().map(|it| &distinct[it.as_str()]).collect();
        match self.rules.order {
            Order::Any => in_any_order(&candidates, self.actual.len()),
            Order::Listed => in_listed_order(&candidates),
        }
    }

    pub fn fits(&self, expected: &ExpectedCall, actual: &Actual<'_>) -> bool {
        *expected.name == actual.call.name
            && match (&expected.arguments, &actual.arguments) {
                _ if self.rules.arguments == Arguments::Ignore => true,
                (Some(pattern), Ok(value)) => pattern.matches(value, self.rules.leniency()),
                (_, arguments) => arguments.is_ok(),
            }
    }

    /// Counts the pairs, the unpaired actual calls and the unpaired expected calls.
    pub fn counts(&self) -> [usize; 3] {
        let pairs = self.partners.iter().flatten().count();
        [pairs, self.actual.len() - pairs, self.expected.len() - pairs]
    }

    /// As [`Self::counts`], for each tool.
    pub fn counts_by_tool(&self) -> BTreeMap<&'a str, [usize; 3]> {
        // A model can make up any number of names.
        const MOST_UNEXPECTED: usize = 20;
        let mut tools: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
        for (expected, partner) in self.expected.iter().zip(&self.partners) {
            tools.entry(&expected.name).or_default()[if partner.is_some() { 0 } else { 2 }] += 1;
        }
        let most = tools.len() + MOST_UNEXPECTED;
        for name in self.actual.iter().filter(|it| !it.is_paired).map(|it| it.call.name.as_str()) {
            let has_room = tools.len() < most || tools.contains_key(name);
            tools.entry(if has_room { name } else { "(other)" }).or_default()[1] += 1;
        }
        tools
    }
}
