//! A connection's jump host or SOCKS proxy: its own, or the global one.

use super::login;
use super::record::Record;
use super::scope::Scope;
use crate::import::harvest::Entry;
use crate::import::ssh_options;
use crate::names;

/// The start of the route's keys, which is `jump` or `proxy`, and the record that has them.
pub(super) fn chosen<'a>(
    scope: &Scope<'a>,
) -> Result<Option<(&'static str, Record<'a>)>, &'static str> {
    let defaults = scope.shared.defaults;
    match (scope.record.text("use proxy"), defaults.get("proxy")) {
        ("1", _) => Ok(Some(("proxy", scope.record))),
        ("3", _) => Ok(Some(("jump", scope.record))),
        ("" | "0", Some("Jump")) => Ok(Some(("jump", defaults))),
        ("" | "0", Some("Proxy")) => Ok(Some(("proxy", defaults))),
        ("" | "0", None) if defaults.flag("use proxy") => match defaults.flag("use system proxy") {
            true => Err("it uses the desktop's proxy, which is not in the source"),
            false => Ok(Some(("proxy", defaults))),
        },
        ("2", _) | ("" | "0", None | Some("" | "No")) => Ok(None),
        _ => Err("its kind of route is unknown"),
    }
}

pub(super) fn is_own(scope: &Scope) -> bool {
    !["", "0", "2"].contains(&scope.record.text("use proxy"))
}

pub(super) fn apply(entry: &mut Entry, scope: &Scope) {
    let applied = match chosen(scope) {
        Ok(None) => Ok(()),
        Ok(Some(("jump", record))) => {
            jump(entry, scope, record).map_err(|why| format!("its jump host: {why}"))
        }
        Ok(Some((_, record))) => {
            proxy(entry, scope, record).map_err(|why| format!("its proxy: {why}"))
        }
        Err(why) => Err(why.into()),
    };
    applied.unwrap_or_else(|why| entry.refuse(why));
}

/// The address, the port and the user, which may be empty.
fn place(
    scope: &Scope,
    record: Record,
    prefix: &str,
    usual: u16,
) -> Result<(String, u16, String), String> {
    let text =
        |key| scope.fixed(record.text(&format!("{prefix} {key}"))).map(|it| it.trim().to_owned());
    let address = Some(text("ip")?).filter(|it| !it.is_empty()).ok_or("it has no address")?;
    Ok((
        names::parse_address(&address)?,
        login::port(&text("port")?)?.unwrap_or(usual),
        text("user")?,
    ))
}

fn jump(entry: &mut Entry, scope: &Scope, record: Record) -> Result<(), String> {
    let (address, port, user) = place(scope, record, "jump", 22)?;
    let key = Some(record.text("jump key")).filter(|it| super::is_chosen_file(it));
    let mut gate = Entry::new(Vec::new(), &format!("jump-{address}"));
    gate.settings.set_literal("address", &address);
    if port != 22 {
        gate.settings.set("port", port);
    }
    gate.settings.set_literal("user", &user);
    key.into_iter().for_each(|path| ssh_options::identity(&mut gate, path));
    let secret = if key.is_some() { "passphrase" } else { "password" };
    login::secret(&mut gate, scope, secret, record.text("jump pass"));
    let kind = gate.settings.get(secret).map_or("", |_| secret);
    gate.id = format!("jump host {user}@{address} {port} {} {kind}", key.unwrap_or_default());
    entry.jump_through(gate);
    if scope.record.flag("pseudo jump") {
        entry.changed(
            "a pseudo jump became a real one, which needs forwarding there and uses keys from here",
        );
    }
    Ok(())
}

fn proxy(entry: &mut Entry, scope: &Scope, record: Record) -> Result<(), String> {
    let (address, port, user) = place(scope, record, "proxy", 8080)?;
    entry.settings.set("proxy", ssh_options::proxy_url("socks5", &user, &address, port));
    if !user.is_empty() {
        login::secret(entry, scope, "proxy_password", record.text("proxy pass"));
    }
    if scope.shared.defaults.is_map() && scope.shared.defaults.get("proxy").is_none() {
        entry.changed("its proxy is taken for SOCKS5, as Ásbrú does; write http:// if it is not");
    }
    Ok(())
}
