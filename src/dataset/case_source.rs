//! The key `dataset`: files, and functions of the harness.

use super::generated::{FunctionKeys, Generated, Generators};
use super::{File, Files, Rows, Source};
use crate::disk::SuiteFolder;
use crate::document::Node;
use crate::error::Problems;
use crate::setting::{Located, OneOrMany, Schema, Setting, schema};

pub(crate) struct CaseSource(Vec<Origin>);

enum Origin {
    Files(Source),
    Function(FunctionKeys),
}

impl Setting for Origin {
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
        Ok(Self(if names_a_function {
            OneOrMany::read(node)?.0
        } else {
            vec![Origin::read(node)?]
        }))
    }

    fn schema() -> Schema {
        OneOrMany::<Origin>::schema()
    }
}

impl CaseSource {
    /// The first function that it names.
    pub fn function(&self) -> Option<&Located<String>> {
        self.0.iter().find_map(|origin| match origin {
            Origin::Function(keys) => Some(&keys.function),
            Origin::Files(_) => None,
        })
    }

    /// Without `generators`, as in the binary, the functions are left out.
    pub fn find(
        &self,
        folder: SuiteFolder<'_>,
        generators: Option<&Generators>,
    ) -> Result<Files, Problems> {
        let (mut files, mut problems) = (Vec::new(), Problems::default());
        for origin in &self.0 {
            let found = match (origin, generators) {
                (Origin::Files(source), _) => source.find(folder, Rows::Cases).map(|it| it.files),
                (Origin::Function(keys), Some(generators)) => {
                    Generated::new(keys, generators).map(|rows| {
                        let columns = keys.columns.clone();
                        vec![File { columns, generated: Some(rows), ..File::default() }]
                    })
                }
                (Origin::Function(keys), None) => {
                    keys.columns.check(Rows::Cases).map(|()| Vec::new())
                }
            };
            files.extend(problems.keep(found).unwrap_or_default());
        }
        problems.or(Files { files, rows: Rows::Cases })
    }
}
