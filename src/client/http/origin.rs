//! The part of a URL that says where a request goes.

#[derive(PartialEq, Eq)]
#[cfg_attr(not(feature = "http"), allow(dead_code))]
pub(super) struct Origin {
    pub is_https: bool,
    /// In lower case.
    pub host: String,
    pub port: Option<u16>,
}

/// The scheme, host and port of a URL as a suite writes it. A variable is not read, so two URLs have
/// the same origin only if they would whatever its value.
pub(crate) fn written_origin(url: &str) -> String {
    let scheme = url.find("://").filter(|&at| !url[..at].contains(['/', '?']));
    let (scheme, rest) = url.split_at(scheme.map_or(0, |at| at + 3));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or(rest);
    let origin = format!("{scheme}{}", authority.rsplit('@').next().unwrap_or(authority));
    if origin.contains("${") {
        return origin;
    }
    let origin = origin.to_lowercase();
    let usual_port = if origin.starts_with("https:") { ":443" } else { ":80" };
    origin.strip_suffix(usual_port).unwrap_or(&origin).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_a_scheme_a_host_and_a_port() {
        for (one, other, is_same) in [
            ("https://a.example/v1", "https://me:pw@A.example:443?v=2", true),
            ("${URL}/v1", "${URL}/v2?from=http://a.example", true),
            ("https://a.example", "http://a.example", false),
            ("https://a.example", "https://a.example:80", false),
            ("https://a.example", "https://a.example.org", false),
            ("https://a.example", "https://a.example@b.example", false),
            ("${URL}/v1", "${url}/v1", false),
        ] {
            assert_eq!(written_origin(one) == written_origin(other), is_same, "{one} {other}");
        }
    }
}
