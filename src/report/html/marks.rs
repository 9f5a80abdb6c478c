//! The icon of each status. Its class gives it a colour.

use crate::report::overview::Standing;

/// The mark has a shape as well as a colour, so that it can be read without colour.
pub(super) fn mark(standing: Standing) -> String {
    let path = match standing {
        Standing::Failed => "M5.5 5.5l5 5m0-5l-5 5",
        Standing::Doubtful => "M8 4.5v4m0 3v0",
        Standing::Passed => "M4.8 8.3l2.2 2.2 4.2-4.6",
        Standing::Untested => "M5 8h6",
    };
    format!(
        r#"<svg class="mark {standing}" role="img" aria-label="{standing}" viewBox="0 0 16 16"><circle cx="8" cy="8" r="8"/><path d="{path}"/></svg>"#
    )
}
