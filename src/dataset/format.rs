//! Which format a file has.

use std::path::Path;

use super::text::Lines;
use super::trec;
use crate::error::Problem;
use crate::setting::choice;

choice! {
    pub(super) enum Format {
        Jsonl = "jsonl",
        Json = "json",
        Yaml = "yaml",
        Csv = "csv",
        Tsv = "tsv",
        Squad = "squad",
        Trec = "trec",
        Markdown = "markdown",
        Document = "document",
    }
}

impl Format {
    /// Guesses from the extension alone, as a first row that is no header may look like any format.
    pub fn of_table(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "tsv" | "tab" => Self::Tsv,
            "json" | "jsonl" | "ndjson" => Self::Json,
            "yaml" | "yml" => Self::Yaml,
            _ => Self::Csv,
        }
    }

    /// Guesses from the extension or, if that does not decide, from the first line.
    pub fn guess(path: &Path) -> Result<Self, Problem> {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match extension.as_str() {
            "jsonl" | "ndjson" => return Ok(Self::Jsonl),
            "json" => return Ok(Self::Json),
            "yaml" | "yml" => return Ok(Self::Yaml),
            "csv" => return Ok(Self::Csv),
            "qrels" | "trec" => return Ok(Self::Trec),
            _ => {}
        }
        let mut lines = Lines::open(path)?;
        let mut first = lines.next_filled()?.unwrap_or_default();
        while first.starts_with("# ") || first == "#" {
            first = lines.next_filled()?.unwrap_or_default();
        }
        let first = first.trim_start();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        Ok(match extension.as_str() {
            _ if trec::could_start(first) => Self::Trec,
            "tsv" | "tab" => Self::Tsv,
            _ if first.starts_with(['{', '[']) => Self::Json,
            _ if first.starts_with("- ") || first == "---" => Self::Yaml,
            _ if name.contains("qrels") || extension == "run" => Self::Trec,
            _ if first.contains('\t') => Self::Tsv,
            _ => Self::Csv,
        })
    }
}
