//! Additions to a Cargo.toml that leave the rest of it as it is.

use std::path::{Path, PathBuf};

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::draft::Draft;
use crate::error::{Place, Problem};

const CRATE: &str = env!("CARGO_PKG_NAME");

pub(super) struct Manifest {
    path: PathBuf,
    place: Place,
    original: String,
    document: DocumentMut,
    /// New tables for the end of the file. toml_edit would put them above its last comments.
    appendix: String,
    is_changed: bool,
}

impl Manifest {
    pub fn read(folder: &Path, draft: &Draft) -> Result<Self, Problem> {
        let path = folder.join("Cargo.toml");
        let (place, original) = (draft.place(&path), draft.read(&path)?);
        let document = original.parse().map_err(|error: toml_edit::TomlError| {
            let before =
                original.get(..error.span().map_or(0, |span| span.start)).unwrap_or_default();
            Problem::at(&place.at(before.matches('\n').count() + 1, 0), error.message())
                .help("mend the manifest, and run this command again")
        })?;
        Ok(Self { path, place, original, document, appendix: String::new(), is_changed: false })
    }

    fn table(&self, keys: &[&str]) -> Option<&dyn TableLike> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))?.as_table_like()
    }

    fn table_mut(&mut self, keys: &[&str]) -> Option<&mut dyn TableLike> {
        // `get_mut` would insert a missing key.
        self.table(keys)?;
        let root = self.document.as_item_mut();
        keys.iter().try_fold(root, |item, key| item.get_mut(key))?.as_table_like_mut()
    }

    /// Whether the table of dependencies at `keys` lists evalgate; `None` if there is no such table.
    pub fn lists_evalgate(&self, keys: &[&str]) -> Option<bool> {
        self.table(keys).map(|table| table.contains_key(CRATE))
    }

    pub fn add_dependency(&mut self, keys: &[&str], dependency: InlineTable) {
        self.is_changed = true;
        match self.table_mut(keys) {
            Some(table) => drop(table.insert(CRATE, value(dependency))),
            None => self.appendix += &format!("\n[{}]\n{CRATE} = {dependency}\n", keys.join(".")),
        }
    }

    /// Turns on a default feature for the evalgate in the table `section`, if it may be off.
    pub fn add_feature(&mut self, section: &str, feature: &str) {
        let Some(dependency) = self.table_mut(&[section, CRATE]) else { return };
        let flag = |key| dependency.get(key).and_then(Item::as_bool);
        if flag("default-features") != Some(false) && flag("workspace") != Some(true) {
            return;
        }
        let features = dependency.entry("features").or_insert(value(Array::new()));
        if let Some(features) = features.as_array_mut()
            && features.iter().all(|listed| listed.as_str() != Some(feature))
        {
            features.push(feature);
            // Without this, an inline table would have a space before the new comma.
            dependency.iter_mut().filter_map(|(_, item)| item.as_value_mut()).for_each(trim_end);
            self.is_changed = true;
        }
    }

    /// Debug information for evalgate takes a fifth of a first build. Profiles that are set stay as they are.
    pub fn skip_debug_information(&mut self) {
        let has_profile = self.table(&["profile", "dev"]).is_some();
        if !has_profile && self.document.get("profile").is_none_or(Item::is_table) {
            self.appendix += &format!("\n[profile.dev.package.{CRATE}]\ndebug = false\n");
            self.is_changed = true;
        }
    }

    /// Makes `name` a test with a `main` of its own.
    pub fn add_test(&mut self, name: &str) {
        let is_named = |test: &dyn TableLike| test.get("name").and_then(Item::as_str) == Some(name);
        let declared: Option<&mut dyn TableLike> = match self.document.get_mut("test") {
            Some(Item::ArrayOfTables(tests)) => {
                tests.iter_mut().find(|test| is_named(*test)).map(|test: &mut Table| test as _)
            }
            Some(Item::Value(toml_edit::Value::Array(tests))) => inline_test(tests, name),
            _ => None,
        };
        match declared {
            Some(test) if test.contains_key("harness") => return,
            Some(test) => drop(test.insert("harness", value(false))),
            None => {
                self.appendix += &format!("\n[[test]]\nname = {}\nharness = false\n", value(name))
            }
        }
        self.is_changed = true;
    }

    pub fn save(self, draft: &mut Draft) -> Result<(), Problem> {
        if !self.is_changed {
            return Ok(());
        }
        // toml_edit drops a byte-order mark and carriage returns.
        let mark = if self.original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let mut text =
            format!("{mark}{}", self.document.to_string().trim_start_matches('\u{feff}'));
        if !text.ends_with('\n') {
            text.push('\n');
        }
        text += &self.appendix;
        if self.original.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        text.parse::<DocumentMut>().map_err(|error| {
            Problem::at(&self.place, format!("cannot add to this manifest: {}", error.message()))
                .help("add the dev-dependency and a `[[test]]` with `harness = false` by hand")
        })?;
        draft.extend(self.path, text);
        Ok(())
    }
}

fn trim_end(value: &mut toml_edit::Value) {
    let decor = value.decor_mut();
    if decor.suffix().and_then(|suffix| suffix.as_str()) == Some(" ") {
        decor.clear();
    }
}

/// The entry for `name` in `test = [{ … }]`, which is added if need be.
fn inline_test<'a>(tests: &'a mut Array, name: &str) -> Option<&'a mut dyn TableLike> {
    let is_named = |test: &toml_edit::Value| {
        test.as_inline_table().and_then(|test| test.get("name")?.as_str()) == Some(name)
    };
    if !tests.iter().any(is_named) {
        tests.push(InlineTable::from_iter([("name", name)]));
    }
    Some(tests.iter_mut().find(|test| is_named(test))?.as_inline_table_mut()?)
}
