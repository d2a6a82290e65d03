//! A proxy as the config writes it. No error repeats the URL, which may hold a password.

use sessmux_secrets::Secret;

use crate::pattern::{percent_decode, split_port};
use crate::{Proxy, ProxyKind, names};

const SCHEMES: [(&str, ProxyKind, u16); 5] = [
    ("socks5", ProxyKind::Socks5, 1080),
    ("socks5h", ProxyKind::Socks5, 1080),
    ("socks4", ProxyKind::Socks4, 1080),
    ("socks4a", ProxyKind::Socks4, 1080),
    ("http", ProxyKind::Http, 80),
];

/// Reads `scheme://[user[:password]@]host[:port]`, or `none`.
pub(super) fn parse(url: &str) -> Result<Option<Proxy>, &'static str> {
    if url == "none" {
        return Ok(None);
    }
    let (scheme, rest) = url.split_once("://").unwrap_or_default();
    let found = SCHEMES.into_iter().find(|(name, ..)| name.eq_ignore_ascii_case(scheme));
    let (_, kind, usual_port) =
        found.ok_or("it must start with socks5://, socks4:// or http://, or be \"none\"")?;
    let (login, place) = rest.rsplit_once('@').map_or((None, rest), |(a, b)| (Some(a), b));
    let malformed = "it must end in a host and a port, as in socks5://proxy.example.com:1080";
    let place = place.strip_suffix('/').unwrap_or(place);
    let (address, port) =
        split_port(place).ok().filter(|_| !place.contains(['/', '#'])).ok_or(malformed)?;
    let address = names::parse_address(address).map_err(|_| malformed)?;
    let mut proxy = Proxy::new(kind, &address, port.unwrap_or(usual_port));

    let Some(login) = login else { return Ok(Some(proxy)) };
    let decode = |text| percent_decode(text).map_err(|_| "it has a bad % escape; write % as %25");
    let (user, password) = login.split_once(':').map_or((login, None), |(a, b)| (a, Some(b)));
    let user = decode(user)?;
    if user.is_empty() || user.contains(char::is_control) {
        return Err("its user is empty or has a control character; correct it");
    }
    if password.is_some() && kind == ProxyKind::Socks4 {
        return Err("SOCKS4 has no passwords; use socks5://");
    }
    proxy.user = Some(user);
    let password = password.map(decode).transpose()?;
    proxy.password = password.map(|it| sessmux_secrets::SecretSource::Plain(Secret::new(it)));
    Ok(Some(proxy))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_accepted_is_safe_in_a_header(rest in "[a1:@/%\\[\\]\r é0D]{0,12}") {
            if let Ok(Some(proxy)) = parse(&format!("http://{rest}")) {
                prop_assert!(!proxy.address.contains(['\r', ' ', '@', '/']) && proxy.port > 0);
                prop_assert!(!proxy.user.unwrap_or_default().contains('\r'));
            }
        }
    }
}
