//! The library and the harness of `my_app` in one program, which `tests/harness` starts.

#[path = "lib.rs"]
mod my_app;

include!("evals.rs");
