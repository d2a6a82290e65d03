//! A SOCKS or HTTP proxy.

use sessmux_secrets::SecretSource;

/// A proxy that connections go through. It looks the host's name up itself.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proxy {
    /// What it speaks.
    pub kind: ProxyKind,
    /// A DNS name or an IP address, without brackets.
    pub address: String,
    /// The TCP port.
    pub port: u16,
    /// The user to log in to it as.
    pub user: Option<String>,
    /// Where that user's password comes from.
    pub password: Option<SecretSource>,
}

/// What a [`Proxy`] speaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProxyKind {
    /// SOCKS4, or SOCKS4a for a name.
    Socks4,
    /// SOCKS5.
    Socks5,
    /// HTTP's CONNECT method.
    Http,
}

impl Proxy {
    /// One that needs no login.
    pub fn new(kind: ProxyKind, address: &str, port: u16) -> Self {
        Self { kind, address: address.into(), port, user: None, password: None }
    }
}
