//! Replaces `engine` without the `models` feature. A suite that names a model then fails to load,
//! so these types are never constructed.

use std::path::Path;

use super::source::Source;
use super::{Surprisal, Task, Windowed};
use crate::error::Problem;

pub(crate) enum Files {}

impl Files {
    pub fn open(_: &Source, _: &Path) -> Result<Self, Problem> {
        Err(Problem::missing_feature("models"))
    }

    pub fn identity(&self) -> &str {
        match *self {}
    }
}

macro_rules! absent {
    ($($name:ident($settings:ty) { $($method:ident($($takes:ty),*) -> $gives:ty;)* })*) => {$(
        pub(crate) enum $name {}

        impl Task for $name {
            type Settings = $settings;

            fn load(files: &Files, _: &$settings) -> Result<Self, Problem> {
                match *files {}
            }
        }

        impl $name {
            $(pub fn $method(&self, $(_: $takes),*) -> Result<$gives, String> {
                match *self {}
            })*
        }
    )*};
}

absent! {
    Embedder(()) {
        cosines(&[(&str, &str)]) -> Vec<Windowed<f32>>;
        index(Option<&str>, &[&str]) -> Index;
        search(&Index, Option<&str>, &str) -> Vec<f32>;
    }
    Entailer(()) { probabilities(&[(&str, &str)]) -> Vec<Windowed<[f32; 2]>>; }
    Reranker(()) { scores(&str, &[&str]) -> Vec<f32>; }
    Colbert(()) { scores(&str, &[&str]) -> Vec<f32>; }
    BertScorer(Option<usize>) { scores(&[(&str, &str)]) -> Vec<Windowed<[f32; 2]>>; }
    LanguageModel(()) { surprisals(&[&str]) -> Vec<Windowed<Surprisal>>; }
}

pub(crate) enum Index {}
