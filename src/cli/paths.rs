//! The suites that a command works on.

use std::path::{Path, PathBuf};

use crate::error::Problem;
use crate::suite::Search;

#[derive(clap::Args)]
pub(super) struct Paths {
    /// Suite files, folders of them, or FILE@ENTRY for one entry of a matrix [default: evals/, and *.eval.yaml under src/ and tests/]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

impl Paths {
    pub fn search(&self) -> Result<Search, Problem> {
        if self.paths.is_empty() {
            Search::usual(Path::new(""))
        } else {
            Search::paths(&self.paths)
        }
    }
}
