//! The part of a URL that says where a request goes.

#[derive(PartialEq, Eq)]
#[cfg_attr(not(feature = "http"), allow(dead_code))]
pub(super) struct Origin {
    pub is_https: bool,
    /// In lower case.
    pub host: String,
    pub port: Option<u16>,
}
