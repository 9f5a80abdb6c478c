//! The passages that a built-in retriever searches.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use crate::case::{Case, Context, Digest};
use crate::dataset::{Files, Rows, Source};
use crate::document::{Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::setting::{Located, Setting};

/// A corpus whose files have been found. They are read at most once, when first needed.
pub(super) struct CorpusFiles {
    files: Files,
    /// Where the suite names them.
    place: Place,
    loaded: OnceLock<Result<Arc<Corpus>, Problems>>,
}

pub(super) struct Corpus {
    /// In file order. There is at least one, and the ids are unique.
    pub passages: Vec<Passage>,
    warnings: Vec<Problem>,
}

pub(super) struct Passage {
    pub id: String,
    pub text: String,
}

impl CorpusFiles {
    pub fn find(source: &Located<Source>, folder: &Path) -> Result<Self, Problems> {
        let files = source.value.find(folder, Rows::Corpus)?;
        Ok(Self { files, place: source.place.clone(), loaded: OnceLock::new() })
    }

    pub fn load(&self) -> Result<Arc<Corpus>, Problems> {
        self.loaded.get_or_init(|| self.read().map(Arc::new)).clone()
    }

    /// A digest of the passages, for [`Target::identity`](super::Target::identity).
    pub fn identity(&self) -> String {
        let Ok(corpus) = self.load() else { return "unreadable".into() };
        let mut digest = Digest::default();
        for passage in &corpus.passages {
            digest.add(&passage.id).add(&passage.text);
        }
        format!("{:012x}", digest.finish())
    }

    /// Reads the corpus, and returns its warnings and any about these cases.
    pub fn check(&self, cases: &[Case]) -> Result<Vec<Problem>, Problems> {
        let corpus = self.load()?;
        Ok(corpus.warnings.iter().cloned().chain(corpus.lacks_relevant(cases)).collect())
    }

    fn read(&self) -> Result<Corpus, Problems> {
        let (mut passages, mut places) = (Vec::new(), Vec::new());
        let mut problems = Problems::default();
        let read = self.files.read(&mut |row| {
            if let Some(passage) = problems.keep(Passage::read(&row)) {
                passages.push(passage);
                places.push(row.place);
            }
        });
        let warnings = problems.keep(read).unwrap_or_default();

        let mut first_places = HashMap::with_capacity(passages.len());
        for (Passage { id, .. }, place) in passages.iter().zip(&places) {
            let first = *first_places.entry(id).or_insert(place);
            if !std::ptr::eq(first, place) {
                let message = format!("the corpus has the id `{id}` twice, first at {first}");
                problems.push(Problem::at(place, message).help("give each passage its own id"));
            }
        }
        if problems.is_empty() && passages.iter().all(|passage| passage.text.trim().is_empty()) {
            let empty = Problem::at(&self.place, "the corpus has no text");
            problems.push(empty.help("give it rows with `id` and `text`"));
        }
        problems.or(Corpus { passages, warnings })
    }
}

impl Corpus {
    /// Warns of relevant ids that the corpus lacks, which would make a rival too easy to beat.
    fn lacks_relevant(&self, cases: &[Case]) -> Option<Problem> {
        let mut ids: Vec<&String> = self.passages.iter().map(|passage| &passage.id).collect();
        ids.sort_unstable();
        let mut lacking = cases.iter().filter_map(|case| {
            let mut grades = case.relevant.as_ref()?.grades().iter();
            let (id, _) =
                grades.find(|(id, grade)| *grade > 0 && ids.binary_search(&id).is_err())?;
            Some((case, id))
        });
        let (case, id) = lacking.next()?;
        let mut message =
            format!("`{id}` is relevant to case `{}`, but is not in the corpus", case.id);
        if let more @ 1.. = lacking.count() {
            message += &format!(" (cases with such an id: {})", more + 1);
        }
        let example = &self.passages.first()?.id;
        let help = format!("it can never be retrieved; the corpus has ids like `{example}`");
        Some(Problem::at(&case.place, message).help(help))
    }
}

impl Passage {
    fn read(row: &Node) -> Result<Self, Problems> {
        let field = |name| {
            row.get(name).ok_or_else(|| {
                Problem::at(&row.place, format!("the passage has no `{name}`"))
                    .help(format!("add one, or name its column with `columns: {{{name}: …}}`"))
            })
        };
        let (id, text) = (String::read(field("id")?)?, field("text")?);
        let text = match &text.value {
            // Public corpora hold a few passages without text.
            Value::Null => String::new(),
            // From `columns: {text: [title, text]}`.
            Value::Map(columns) => {
                let parts = columns.iter().map(|column| &column.node);
                let parts = parts.filter(|part| part.value != Value::Null).map(String::read);
                parts.collect::<Result<Vec<_>, _>>()?.join("\n")
            }
            _ => String::read(text)?,
        };
        Ok(Self { id, text })
    }

    pub fn context(&self) -> Context {
        Context::new(&self.id, &self.text)
    }
}
