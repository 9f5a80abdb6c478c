//! The key `dataset`: files, and functions of the harness.

use super::generated::{FunctionKeys, Generated, Generators};
use super::{File, Files, Rows, Source};
use crate::disk::SuiteFolder;
use crate::document::Node;
use crate::error::Problems;
use crate::setting::{Located, OneOrMany, Schema, Setting, schema};

pub(crate) struct CaseSource(Vec<Part>);

enum Part {
    Files(Source),
    Function(FunctionKeys),
}

impl Setting for Part {
    fn read(node: &Node) -> Result<Self, Problems> {
        match node.get("function") {
            Some(_) => FunctionKeys::read(node).map(Self::Function),
            None => Source::read(node).map(Self::Files),
        }
    }

    fn schema() -> Schema {
        schema!({"anyOf": [Source::schema_of_one(), FunctionKeys::schema()]})
    }
}

impl Setting for CaseSource {
    fn read(node: &Node) -> Result<Self, Problems> {
        let names_a_function = node.items().iter().any(|item| item.get("function").is_some());
        Ok(Self(if names_a_function { OneOrMany::read(node)?.0 } else { vec![Part::read(node)?] }))
    }

    fn schema() -> Schema {
        OneOrMany::<Part>::schema()
    }
}

impl CaseSource {
    /// The first function that it names.
    pub fn function(&self) -> Option<&Located<String>> {
        self.0.iter().find_map(|part| match part {
            Part::Function(keys) => Some(&keys.function),
            Part::Files(_) => None,
        })
    }

    /// Without `generators`, as in the binary, the functions are left out.
    pub fn find(
        &self,
        folder: SuiteFolder<'_>,
        generators: Option<&Generators>,
    ) -> Result<Files, Problems> {
        let (mut files, mut problems) = (Vec::new(), Problems::default());
        for part in &self.0 {
            let found = match (part, generators) {
                (Part::Files(source), _) => source.find(folder, Rows::Cases).map(|it| it.files),
                (Part::Function(keys), Some(generators)) => {
                    Generated::new(keys, generators).map(|rows| {
                        let columns = keys.columns.clone();
                        vec![File { columns, generated: Some(rows), ..File::default() }]
                    })
                }
                (Part::Function(keys), None) => {
                    keys.columns.check(Rows::Cases).map(|()| Vec::new())
                }
            };
            files.extend(problems.keep(found).unwrap_or_default());
        }
        problems.or(Files { files, rows: Rows::Cases })
    }
}
