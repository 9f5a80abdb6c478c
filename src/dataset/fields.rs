//! The fields that rows have, and the other names under which files hold them.

use std::sync::LazyLock;

use crate::case::ReplyKeys;
use crate::setting::Section;

/// What the rows of a file are for, which decides the fields that its columns fill.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rows {
    /// A case, with any reply that was recorded for it.
    Cases,
    /// `id` or else `input`, a reply, and which `repeat` it is.
    Replies,
    /// `id`, `text`.
    Corpus,
    /// `reference`, `paraphrase`, `flipped`.
    MinimalPairs,
    /// A reply with its `label`, and what a judge is shown beside it.
    Calibration,
    /// `id`, `input`: the texts that go with a qrels file.
    Queries,
}

impl Rows {
    pub(super) fn fields(self) -> &'static [Field] {
        match self {
            Self::Cases => &CASES,
            Self::Replies => &REPLIES,
            Self::Corpus => CORPUS,
            Self::MinimalPairs => MINIMAL_PAIRS,
            Self::Calibration => CALIBRATION,
            Self::Queries => QUERIES,
        }
    }

    /// A row must have at least one field from each of these groups.
    pub(super) fn needs(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Cases => &[&["input", "turns"]],
            Self::Replies => &[
                &["id", "input"],
                &["output", "contexts", CONTEXT_IDS.name, "stages", "tool_calls", "messages"],
            ],
            Self::Corpus => &[&["id"], &["text"]],
            Self::MinimalPairs => &[&["reference"], &["paraphrase"], &["flipped"]],
            Self::Calibration => &[&["output"], &["label"]],
            Self::Queries => &[&["id"], &["input"]],
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: &'static str,
    pub kind: Kind,
    /// Other names for it, as [`squash`] leaves them.
    pub others: &'static [&'static str],
}

/// What a field holds, which decides how a table's cell is read and what an empty one means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Text that must be there.
    Text,
    /// Text that may be empty.
    Output,
    /// An id or another short label.
    Name,
    Expected,
    Contexts,
    Ids,
    Tags,
    Flag,
    Map,
    /// A list or a map, which a cell may spell in YAML too.
    Settings,
}

impl Kind {
    /// Whether null or an empty cell means the same as a missing column.
    pub fn is_optional(self) -> bool {
        !matches!(self, Self::Text | Self::Output | Self::Expected)
    }

    /// Whether the field only labels a row, so that its column may also fill another field.
    pub fn is_label(self) -> bool {
        matches!(self, Self::Name | Self::Tags)
    }
}

impl Field {
    /// The field that this one is a part of, like `negated` for `negated.input`; otherwise itself.
    pub fn whole(&self) -> &'static str {
        match self.name.split_once('.') {
            Some((whole, _)) => whole,
            None if self.name == CONTEXT_IDS.name => CONTEXTS.name,
            None => self.name,
        }
    }

    /// A part is filled only by a column of its own name. `columns` cannot name it.
    pub fn is_part(&self) -> bool {
        self.whole() != self.name
    }
}

/// Drops letter case, spaces and punctuation, so that `Ground Truth` equals `ground_truth`.
pub(super) fn squash(name: &str) -> String {
    const LONGEST_NAME: usize = 200;
    let letters = name.chars().take(LONGEST_NAME).filter(|letter| letter.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}

/// This column is the expected answer in most datasets, but the output in Ragas's older ones.
pub(super) const EITHER_SIDE: &str = "answer";

const fn field(name: &'static str, kind: Kind, others: &'static [&'static str]) -> Field {
    Field { name, kind, others }
}

const ID: Field = field("id", Kind::Name, &["qid", "queryid", "questionid", "caseid"]);
const INPUT: Field = field(
    "input",
    Kind::Text,
    &["question", "query", "prompt", "userinput", "instruction", "vars"],
);
const EXPECTED: Field = field(
    "expected",
    Kind::Expected,
    &[
        "answers",
        "correctanswer",
        "expectedanswer",
        "expectedanswers",
        "expectedoutput",
        "expectedresponse",
        "gold",
        "goldanswer",
        "goldanswers",
        "goldenanswers",
        "groundtruth",
        "groundtruths",
        "ideal",
        "reference",
        "referenceanswer",
        "references",
        "target",
    ],
);
const OUTPUT: Field = field(
    "output",
    Kind::Output,
    &[
        "actualoutput",
        "candidate",
        "generatedanswer",
        "modelanswer",
        "modeloutput",
        "predictedanswer",
        "prediction",
        "predictiontext",
        "provideroutput",
        "response",
    ],
);
// `context` is not among its names: in SQuAD and DeepEval that is the right passage, not what was retrieved.
const CONTEXTS: Field =
    field("contexts", Kind::Contexts, &["retrievedcontexts", "retrievalcontext"]);
pub(super) const CONTEXT_IDS: Field = field("retrieved_context_ids", Kind::Ids, &[]);

/// `before`, and then each field of a reply. One that is not named here holds text, a list or a map.
fn with_reply(before: &[Field]) -> Vec<Field> {
    let mut fields = [before, &[OUTPUT, CONTEXTS, CONTEXT_IDS]].concat();
    for name in ReplyKeys::KEYS.iter().map(|key| key.names[0]) {
        if fields.iter().all(|field| field.name != name) {
            fields.push(field(name, Kind::Map, &[]));
        }
    }
    fields
}

static REPLIES: LazyLock<Vec<Field>> =
    LazyLock::new(|| with_reply(&[ID, INPUT, field("repeat", Kind::Name, &[])]));
static CASES: LazyLock<Vec<Field>> =
    LazyLock::new(|| [&with_reply(&[ID, INPUT, EXPECTED]), REST_OF_A_CASE].concat());

const REST_OF_A_CASE: &[Field] = &[
    field("relevant", Kind::Ids, &["relevantids", "relevantdocids", "referencecontextids"]),
    field("tags", Kind::Tags, &["tag"]),
    field("cluster", Kind::Name, &[]),
    field("must_pass", Kind::Flag, &[]),
    field("known_failure", Kind::Name, &[]),
    field("negated", Kind::Map, &[]),
    field("negated.input", Kind::Text, &["negatedquestion"]),
    field("negated.expected", Kind::Expected, &["negatedanswer"]),
    field("negated.output", Kind::Output, &[]),
    field("negated.contexts", Kind::Contexts, &[]),
    field("turns", Kind::Map, &[]),
    field("expected_calls", Kind::Settings, &[]),
    field("stubs", Kind::Settings, &[]),
    field("assert", Kind::Settings, &[]),
    field("description", Kind::Name, &[]),
    field("metadata", Kind::Map, &[]),
];

const CORPUS: &[Field] = &[
    field("id", Kind::Name, &["docid", "documentid", "passageid", "pid"]),
    field("text", Kind::Output, &["body", "content", "contents", "pagecontent", "passage"]),
];

const MINIMAL_PAIRS: &[Field] = &[
    field("reference", Kind::Text, &[]),
    field("paraphrase", Kind::Text, &[]),
    field("flipped", Kind::Text, &[]),
];

const CALIBRATION: &[Field] = &[
    INPUT,
    EXPECTED,
    OUTPUT,
    CONTEXTS,
    field("label", Kind::Text, &["human", "humanlabel", "humanscore"]),
    field("rubric", Kind::Name, &[]),
    field("other", Kind::Name, &[]),
    field("tool_calls", Kind::Map, &[]),
    field("earlier_turns", Kind::Name, &[]),
    field("exact", Kind::Name, &[]),
];

const QUERIES: &[Field] = &[ID, field("input", Kind::Text, &["text", "query", "question"])];
