//! Which proxy the environment names for a URL, by curl's rules.

use std::net::IpAddr;

use ureq::{Proxy, ProxyProtocol};

use super::origin::Origin;
use crate::error::Problem;

/// `variable` reads the environment.
pub(super) fn choose(
    origin: &Origin,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, Problem> {
    let in_either_case = |name: &str| {
        [name.to_owned(), name.to_uppercase()].into_iter().find_map(|name| {
            let value = variable(&name).filter(|value| !value.trim().is_empty())?;
            Some((name, value))
        })
    };
    let host = origin.host.trim_matches(['[', ']']).trim_end_matches('.');
    let is_exempt = in_either_case("no_proxy").is_some_and(|(_, list)| {
        list.to_lowercase().split([',', ' ', '\t', '\n']).any(|entry| covers(entry, host))
    });
    let by_scheme = if origin.is_https { "https_proxy" } else { "http_proxy" };
    let named = in_either_case(by_scheme).or_else(|| in_either_case("all_proxy"));
    let Some((name, url)) = named.filter(|_| !is_exempt && !is_local(host)) else {
        return Ok(None);
    };
    // The value is not shown, as it may hold a password.
    let fault = match Proxy::new(url.trim()) {
        Ok(proxy) if matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https) => {
            return Ok(Some(proxy));
        }
        Ok(_) => "names a SOCKS proxy, which evalgate cannot use",
        Err(_) => "is not the URL of a proxy",
    };
    Err(Problem::new(format!("`{name}` {fault}")).help(format!(
        "set `{by_scheme}` to an `http://` or `https://` proxy, or add the server to `no_proxy`"
    )))
}

fn is_local(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
        Err(_) => host == "localhost" || host.ends_with(".localhost"),
    }
}

/// Whether an entry of `no_proxy` stands for `host`.
fn covers(entry: &str, host: &str) -> bool {
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    if let Ok(address) = host.parse() {
        return is_in_network(address, entry).unwrap_or(false);
    }
    let domain = entry.trim_start_matches('*').trim_matches('.');
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `None` unless `network` is an address of the same family, alone or like `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> Option<bool> {
    let (start, length) = network.split_once('/').unwrap_or((network, "128"));
    let (shared_bits, all) = match (address, start.trim_matches(['[', ']']).parse().ok()?) {
        (IpAddr::V4(one), IpAddr::V4(other)) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 32)
        }
        (IpAddr::V6(one), IpAddr::V6(other)) => {
            ((one.to_bits() ^ other.to_bits()).leading_zeros(), 128)
        }
        _ => return None,
    };
    Some(shared_bits >= length.parse::<u32>().ok()?.min(all))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::http::transport::origin;

    /// The proxy's host, `direct`, or the error.
    fn route(url: &str, variables: &[(&str, &str)]) -> String {
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
        match choose(&origin(url).unwrap(), variable) {
            Ok(proxy) => proxy.map_or("direct".into(), |proxy| proxy.host().into()),
            Err(problem) => problem.message,
        }
    }

    #[test]
    fn each_scheme_has_its_own_variable() {
        for (variables, http, https) in [
            (&[("HTTPS_PROXY", "http://s")][..], "direct", "s"),
            (&[("HTTP_PROXY", "p:3128")], "p", "direct"),
            (&[("ALL_PROXY", "a"), ("https_proxy", "s")], "a", "s"),
            (&[("http_proxy", "lower"), ("HTTP_PROXY", "upper")], "lower", "direct"),
            (&[("https_proxy", ""), ("all_proxy", "a")], "a", "a"),
        ] {
            assert_eq!(route("http://api.test", variables), http, "{variables:?}");
            assert_eq!(route("https://api.test", variables), https, "{variables:?}");
        }
    }

    #[test]
    fn no_proxy_takes_domains_networks_and_spaces() {
        for (host, list, expected) in [
            ("api.corp.test", "localhost, api.corp.test", "direct"),
            ("api.corp.test", "other.test corp.test", "direct"),
            ("API.corp.test.", ".Corp.test", "direct"),
            ("corp.test", ".corp.test", "direct"),
            ("api.corp.test", "*.corp.test", "direct"),
            ("api.corp.test", "*", "direct"),
            ("mycorp.test", "corp.test,,", "p"),
            ("192.0.2.7", "192.0.2.0/29", "direct"),
            ("192.0.2.8", "192.0.2.0/29", "p"),
            ("192.0.2.7", "192.0.2.7", "direct"),
            ("192.0.2.7", "2.7, ::/0", "p"),
            ("[2001:db8::1]", "2001:db8::/32", "direct"),
        ] {
            let variables = [("ALL_PROXY", "p"), ("NO_PROXY", list)];
            assert_eq!(route(&format!("https://{host}/"), &variables), expected, "{host}: {list}");
        }
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_refused_by_name_and_never_passed_by() {
        let with = |url| route("https://api.test", &[("ALL_PROXY", url)]);
        assert_eq!(
            with("socks5h://me:word@p"),
            "`ALL_PROXY` names a SOCKS proxy, which evalgate cannot use"
        );
        assert_eq!(with("not a URL"), "`ALL_PROXY` is not the URL of a proxy");
        assert_eq!(
            route("https://api.test", &[("ALL_PROXY", "socks5://p"), ("https_proxy", "s")]),
            "s"
        );
    }

    #[test]
    fn only_this_machine_is_reached_without_the_proxy() {
        let to = |host| route(&format!("http://{host}"), &[("ALL_PROXY", "p")]);
        for host in ["localhost", "app.localhost", "127.0.0.1", "127.8.0.1", "[::1]", "0.0.0.0"] {
            assert_eq!(to(host), "direct", "{host}");
        }
        for host in ["localhost.example", "127.0.0.1.example", "192.0.2.1"] {
            assert_eq!(to(host), "p", "{host}");
        }
    }
}
