//! From the argument HOSTS to hosts.

use anyhow::Result;
use sessmux_core::{Caller, Error};
use sessmux_inventory::{Host, Purpose, Selection};

use crate::report;

/// Resolves HOSTS for connecting, and prints the warnings.
pub(crate) fn select(caller: &Caller, hosts: &[String], exclude: &[String]) -> Result<Vec<Host>> {
    let selected = caller
        .load_config()?
        .select(&Selection::new(hosts).exclude(exclude).purpose(Purpose::Connect))?;
    report::warnings(&selected.warnings);
    if selected.hosts.is_empty() {
        return Err(Error::Usage(
            "no host is left to connect to; `sessmux hosts` lists them".into(),
        )
        .into());
    }
    Ok(selected.hosts)
}

pub(crate) fn one(caller: &Caller, name: &str) -> Result<Host> {
    match <[Host; 1]>::try_from(select(caller, &[name.into()], &[])?) {
        Ok([host]) => Ok(host),
        Err(several) => {
            Err(Error::Usage(format!("{name} is {} hosts, and this takes one", several.len()))
                .into())
        }
    }
}

/// Whether HOSTS is one host named literally. The form of the output depends on this, and never on
/// how many hosts a pattern happens to match.
pub(crate) fn is_one_name(hosts: &[String]) -> bool {
    let [name] = hosts else { return false };
    // The settings of a serial port are no glob.
    let name = if name.contains(":///") { name.split('?').next().unwrap_or(name) } else { name };
    // Brackets hold a range, unless they hold an IPv6 address.
    let has_range = name
        .split('[')
        .skip(1)
        .any(|rest| !rest.split(']').next().is_some_and(|inside| inside.contains(':')));
    !(has_range || name.contains(['*', '?', ',']) || name.starts_with('@') || name.contains("@@"))
}

#[test]
fn only_a_literal_name_is_one_name() {
    for name in
        ["web1", "root@web1:22", "[::1]:22", "ssh://me@web1", "serial:///dev/ttyS0?baud=300"]
    {
        assert!(is_one_name(&[name.into()]), "{name}");
    }
    for name in ["web*", "web[1]", "a,b", "@prod", "root@@prod", "db?"] {
        assert!(!is_one_name(&[name.into()]), "{name}");
    }
}
