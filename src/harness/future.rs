//! Waiting for an async target.

use crate::case::Reply;

/// A future whose output is [`IntoReply`](crate::IntoReply). Without the `tokio` feature nothing is
/// one, so that the compiler can say which feature is missing.
#[cfg_attr(
    feature = "tokio",
    diagnostic::on_unimplemented(
        message = "an async target cannot return `{Self}`",
        label = "return `async move {{ … }}`, ending in a `String`, an `evalgate::Reply`, or a `Result` of either",
        note = "for a value that implements `Serialize`, end in `evalgate::Reply::json(&value)`",
        note = "for code that is not async, use `.target(name, |request| …)`"
    )
)]
#[cfg_attr(
    not(feature = "tokio"),
    diagnostic::on_unimplemented(
        message = "`async_target` needs evalgate's `tokio` feature",
        label = "run `cargo add evalgate --dev --features tokio`",
        note = "on another runtime, block in a plain target: `.target(name, |request| block_on(…))`"
    )
)]
pub trait FutureReply {
    /// Makes the future and waits for it. The thread is one of evalgate's own, and so in no runtime.
    fn wait(start: impl FnOnce() -> Self) -> Result<Reply, String>
    where
        Self: Sized;
}

#[cfg(feature = "tokio")]
mod on_tokio {
    use std::sync::LazyLock;

    use tokio::runtime::Runtime;

    use super::{FutureReply, Reply};
    use crate::case::IntoReply;

    /// One for the process, so that a client's connections outlive the call that opened them. It is
    /// never dropped, which inside a `#[tokio::test]` would panic.
    static RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(Runtime::new);

    #[diagnostic::do_not_recommend]
    impl<F: Future<Output: IntoReply>> FutureReply for F {
        fn wait(start: impl FnOnce() -> Self) -> Result<Reply, String> {
            let runtime =
                RUNTIME.as_ref().map_err(|error| format!("tokio did not start: {error}"))?;
            // The closure itself may already spawn a task or set a timer.
            runtime.block_on(async { start().await }).into_reply()
        }
    }
}
