//! What the earlier failures of a suite have shown, which a later one need not show again.

use std::collections::{HashMap, HashSet};

#[derive(Default)]
pub(super) struct Said {
    /// The lines that describe a case, and the name of the test that gave them.
    cases: HashMap<Vec<String>, String>,
    paragraphs: HashSet<Vec<String>>,
}

impl Said {
    /// The test that has described a case so. If none has, `test` is about to.
    pub fn shown_under(&mut self, description: Vec<String>, test: String) -> Option<String> {
        let first = self.cases.entry(description).or_insert_with(|| test.clone());
        (*first != test).then(|| first.clone())
    }

    /// True only the first time that it is asked about these lines.
    pub fn is_news(&mut self, paragraph: &[String]) -> bool {
        self.paragraphs.insert(paragraph.into())
    }
}
