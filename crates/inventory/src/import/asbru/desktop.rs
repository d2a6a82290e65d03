//! The flags of xfreerdp, rdesktop and the VNC viewers, as a `desktop` table.

use super::method::Method;
use super::scope::Scope;
use crate::import::harvest::{Entry, Hop, TWO_ROUTES};
use crate::import::table::{Table, Value};
use crate::suspicion::looks_secret;

/// What Ásbrú writes unless told otherwise.
const USUAL_DEPTH: u16 = 24;
const VNC_PORT: i64 = 5900;

type Words = std::iter::Peekable<std::vec::IntoIter<String>>;

#[derive(Default)]
struct Desktop {
    table: Table,
    shares: Table,
    /// Flags that we have no key for.
    rest: Vec<String>,
}

pub(super) fn apply(
    entry: &mut Entry,
    scope: &Scope,
    method: Method,
    options: &str,
) -> Result<(), String> {
    let words = shlex::split(options).ok_or("a quote in its options is not closed")?;
    let (mut desktop, mut words) = (Desktop::default(), words.into_iter().peekable());
    entry.settings.set("protocol", if method == Method::Vnc { "vnc" } else { "rdp" });
    while let Some(word) = words.next() {
        match method {
            Method::Vnc => desktop.vnc(entry, &word, &mut words)?,
            Method::Rdesktop => desktop.rdesktop(entry, word, &mut words),
            _ => desktop.freerdp(entry, word),
        }
    }
    let Desktop { mut table, shares, rest } = desktop;
    // Such as that of a gateway, which is a route.
    let is_secret = |word: &String| {
        scope.holds_secret(word)
            || word.contains(",p:")
            || word.starts_with("/proxy:") && word.contains('@')
            || ["/gp:", "/gat:", "/pth:"].iter().any(|it| word.starts_with(it))
    };
    if rest.iter().any(is_secret) || looks_secret(&rest.join(" ")) {
        return Err("its viewer's options hold a password; take that out".into());
    }
    if !shares.0.is_empty() {
        table.set("share", shares);
    }
    if !rest.is_empty() {
        if method == Method::Rdesktop {
            table.set("viewer", "rdesktop");
        }
        table.set("options", Vec::from_iter(rest.iter().map(|it| Value::literal(it))));
    }
    if !table.0.is_empty() {
        entry.settings.set("desktop", table);
    }
    // Viewers take a small number for that of a display.
    if let (Method::Vnc, Some(&Value::Number(display @ ..100))) =
        (method, entry.settings.get("port"))
    {
        entry.settings.set("port", VNC_PORT + display);
    }
    Ok(())
}

impl Desktop {
    fn freerdp(&mut self, entry: &mut Entry, word: String) {
        match word.split_once(':').unwrap_or((&word, "")) {
            ("/bpp", depth) => self.depth(depth),
            ("/size", size) => self.size(size),
            ("/f", _) => self.table.set("fullscreen", true),
            ("/admin", _) => self.table.set("admin", true),
            ("/sound", _) => self.table.set("sound", true),
            ("/d", domain) => self.table.set_literal("domain", domain),
            ("/p", password) => entry.settings.set("password", Value::password(password)),
            ("/drive", share) if share.contains(',') => self.share(share, ','),
            ("-clipboard", _) => self.table.set("clipboard", false),
            ("+clipboard" | "+compression", _) => {}
            ("/cert-ignore", _) => self.rest.push("/cert:ignore".into()),
            _ => self.rest.push(word),
        }
    }

    fn rdesktop(&mut self, entry: &mut Entry, word: String, words: &mut Words) {
        let takes_value = ["-a", "-g", "-d", "-r", "-p"].contains(&&*word);
        let value = words.next_if(|_| takes_value).unwrap_or_default();
        match (&*word, value.split_once(':').unwrap_or_default()) {
            ("-a", _) => self.depth(&value),
            ("-g", _) => self.size(&value),
            ("-f", _) => self.table.set("fullscreen", true),
            ("-0", _) => self.table.set("admin", true),
            ("-d", _) => self.table.set_literal("domain", &value),
            ("-p", _) if value != "-" => entry.settings.set("password", Value::password(value)),
            ("-r", ("sound", place)) if place.starts_with("local") => self.table.set("sound", true),
            ("-r", ("clipboard", "off")) => self.table.set("clipboard", false),
            ("-r", ("disk", share)) if share.contains('=') => self.share(share, '='),
            ("-5" | "-p", _) | ("-r", ("clipboard", _) | ("sound", "off")) => {}
            _ => self.rest.extend([word].into_iter().chain(takes_value.then_some(value))),
        }
    }

    /// The flags of one viewer mean nothing to another, so none is passed on.
    fn vnc(&mut self, entry: &mut Entry, word: &str, words: &mut Words) -> Result<(), String> {
        let (flag, value) = match word.split_once('=') {
            Some((flag, value)) => (flag, value.into()),
            None => (
                word,
                words.next_if(|it| !it.starts_with('-') && !it.contains('=')).unwrap_or_default(),
            ),
        };
        match (&*flag.trim_start_matches('-').to_lowercase(), &*value) {
            ("fullscreen" | "viewonly" | "listen", "0")
            | ("compresslevel", "8")
            | ("quality" | "qualitylevel", "5") => {}
            ("autopass" | "encodings" | "embed" | "parent", _) => {}
            ("fullscreen", _) => self.table.set("fullscreen", true),
            ("viewonly", _) => self.table.set("view_only", true),
            ("depth", depth) => self.depth(depth),
            ("listen", _) => {
                return Err("its viewer listens for a server; use a command host".into());
            }
            ("via", _) if entry.has_route() => {
                return Err(TWO_ROUTES.into());
            }
            ("via", gateway) => entry.jump.push(Hop::Named(gateway.into())),
            _ => entry.lost("further options of its VNC viewer; set `desktop.options`"),
        }
        Ok(())
    }

    fn depth(&mut self, bits: &str) {
        let bits = bits.parse::<u16>().ok().filter(|bits| *bits != USUAL_DEPTH);
        bits.into_iter().for_each(|bits| self.table.set("depth", bits));
    }

    /// A slider sets the percentage, which may have a fraction.
    fn size(&mut self, size: &str) {
        match size.split_once('.').filter(|_| size.ends_with('%')) {
            Some((whole, _)) => self.table.set("size", format!("{whole}%")),
            None => self.table.set("size", size),
        }
    }

    fn share(&mut self, share: &str, separator: char) {
        let (name, path) = share.split_once(separator).unwrap_or_default();
        self.shares
            .set_literal(&name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-"), path);
    }
}
