//! What to change, and the lines that do it.

use serde::Serialize;
use sessmux_inventory::{Host, Origin};
use sessmux_transport::WireFacts;

use super::lab::Lab;

#[derive(Serialize)]
pub(super) struct Advice {
    pub(super) text: String,
    /// Lines to paste, where the text says.
    pub(super) config: Option<String>,
}

impl Advice {
    pub(super) fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), config: None }
    }

    /// It keeps the other ciphers that the host's settings allow, and adds none.
    pub(super) fn cipher(lab: &Lab, usual: &WireFacts, cipher: &str, why: &str) -> Self {
        let own = &lab.host.ssh.algorithms.ciphers;
        let list = if own.text().is_some() {
            let mut defaults = usual.common_ciphers.clone();
            defaults.retain(|it| !super::cipher_names::is_old(it));
            let rest = own.apply(&defaults, &usual.common_ciphers).into_iter();
            Vec::from_iter([cipher].into_iter().chain(rest.filter(|it| *it != cipher))).join(",")
        } else {
            format!("^{cipher}")
        };
        Self::ssh_config(lab, why, &format!("Ciphers {list}"), origin(&lab.host, "Ciphers"))
    }

    pub(super) fn compression(lab: &Lab, is_on: bool, why: &str) -> Self {
        match origin(&lab.host, "compression") {
            // The config overrides ssh_config.
            Some(origin @ Origin::File { path, .. })
                if path.extension().is_some_and(|it| it == "toml") =>
            {
                Self {
                    text: format!("{why} Change {origin} to:"),
                    config: Some(format!("compression = {is_on}")),
                }
            }
            origin => {
                let line = if is_on { "Compression yes" } else { "Compression no" };
                Self::ssh_config(lab, why, line, origin)
            }
        }
    }

    fn ssh_config(lab: &Lab, why: &str, line: &str, earlier: Option<&Origin>) -> Self {
        let (name, place) = match earlier {
            _ if lab.is_built_in => {
                ("NAME", "For a host like this one, add to ~/.ssh/config:".into())
            }
            Some(origin) => (
                pattern(&lab.host),
                format!("Add this to ~/.ssh/config, so that it is read before {origin}:"),
            ),
            None => (pattern(&lab.host), "Add this to ~/.ssh/config:".to_owned()),
        };
        Self { text: format!("{why} {place}"), config: Some(format!("Host {name}\n  {line}")) }
    }
}

fn origin<'a>(host: &'a Host, setting: &str) -> Option<&'a Origin> {
    let origins = host.origins().filter(|(name, _)| *name == setting).map(|(_, origin)| origin);
    origins.filter(|origin| matches!(origin, Origin::File { .. })).last()
}

/// What ssh_config matches: the name, without the scheme, user and port that were typed with it.
fn pattern(host: &Host) -> &str {
    let name = host.name.trim_start_matches("ssh://").trim_end_matches('/');
    let name = name.rsplit('@').next().unwrap_or(name);
    match (name.strip_prefix('['), name.split_once(':')) {
        (Some(inside), _) => inside.split(']').next().unwrap_or(inside),
        (None, Some((name, port))) if !port.contains(':') => name,
        _ => name,
    }
}

#[test]
fn a_host_line_holds_the_name_alone() {
    for (typed, name) in [
        ("web1", "web1"),
        ("ssh://me@web1:2222", "web1"),
        ("me@[::1]:22", "::1"),
        ("fe80::1", "fe80::1"),
    ] {
        assert_eq!(pattern(&Host::new(typed)), name);
    }
}
