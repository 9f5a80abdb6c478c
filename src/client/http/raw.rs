//! Requests and responses of any kind, which a cassette passes on.

use super::written_origin;

/// No more than this is read of the body of either.
pub(crate) const MOST_RELAYED_BYTES: u64 = 32 << 20;

pub(crate) struct RawRequest {
    pub method: String,
    /// The path with its query.
    pub target: String,
    /// With their names in lower case.
    pub headers: Vec<(String, Vec<u8>)>,
    pub body: Vec<u8>,
}

impl RawRequest {
    pub fn header(&self, name: &str) -> Option<&str> {
        str::from_utf8(&self.headers.iter().find(|it| it.0 == name)?.1).ok()
    }
}

pub(crate) struct RawResponse {
    pub status: u16,
    /// With their names in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

/// The body of a successful response.
pub(crate) struct Received {
    pub text: String,
    /// Its content type says that it is a stream of events.
    pub is_stream: bool,
}

impl RawResponse {
    pub fn header(&self, name: &str) -> Option<&str> {
        Some(&self.headers.iter().find(|it| it.0 == name)?.1)
    }
}

/// The path and the query of a URL as a suite writes it, which no variable's value changes.
pub(crate) fn written_target(url: &str) -> String {
    let after_scheme =
        if written_origin(url).contains("://") { url.split_once("://") } else { None };
    let rest = after_scheme.map_or(url, |(_, rest)| rest);
    rest[rest.find(['/', '?']).unwrap_or(rest.len())..].into()
}

/// `target` below `base`, with the queries of both.
pub(crate) fn joined(base: &str, target: &str) -> String {
    let [(base, base_query), (path, query)] =
        [base, target].map(|it| it.split_once('?').unwrap_or((it, "")));
    let base = if path.is_empty() { base } else { base.trim_end_matches('/') };
    match (base_query, query) {
        ("", "") => format!("{base}{path}"),
        ("", query) | (query, "") => format!("{base}{path}?{query}"),
        _ => format!("{base}{path}?{base_query}&{query}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_goes_between_the_path_and_the_query_of_its_base() {
        for (url, target, expected) in [
            ("https://me:pw@a.example/v1/", "/chat?b=2", "/v1/chat?b=2"),
            ("${URL}/deployments/x?a=1", "/chat?b=2", "/deployments/x/chat?a=1&b=2"),
            ("${URL}?from=http://a.example/b", "", "?from=http://a.example/b"),
            ("http://localhost:8000", "/v1", "/v1"),
        ] {
            assert_eq!(joined(&written_target(url), target), expected);
        }
    }
}
