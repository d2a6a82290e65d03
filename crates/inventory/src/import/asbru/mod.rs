//! Ásbrú Connection Manager, and PAC Manager before it.

mod cipher;
mod clusters;
mod connection;
mod desktop;
mod expect;
mod keepass;
mod known;
mod log;
mod login;
mod macros;
mod masks;
mod method;
mod perl;
mod record;
mod route;
mod scope;
mod tree;

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::cipher::Cipher;
use self::clusters::AutoClusters;
use self::keepass::Keepass;
use self::known::KnownPasswords;
use self::record::Record;
use self::scope::Scope;
use self::tree::Tree;
use super::harvest::{Entry, Harvest, Note};
use super::source::{self, Source};
use super::table::Table;
use super::yaml;
use crate::Error;

const FILES: [&str; 2] = ["asbru.yml", "pac.yml"];
const GET_YAML: &str = "quit Ásbrú, which writes asbru.yml, or export from its preferences";
/// Quitting writes both files, one after the other.
const SAME_SAVE: Duration = Duration::from_secs(10);

/// What all connections have in common.
struct Shared<'a> {
    source: &'a Source<'a>,
    defaults: Record<'a>,
    /// Each with whether anything uses it.
    globals: BTreeMap<&'a str, (Record<'a>, Cell<bool>)>,
    cipher: Cipher,
    passwords: KnownPasswords,
    keepass: Keepass<'a>,
    mask_bytes_left: Cell<usize>,
}

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    let path = locate(&source.path)?;
    let text = source::text(&path)?;
    let document = yaml::parse(&path, &text)?;
    let tree = Tree::of(Record::of(&document.root));
    let tree = tree.ok_or_else(|| {
        source::fault(&path, format!("this is no file of Ásbrú or PAC; {GET_YAML}"))
    })?;
    let defaults = tree.defaults;
    let globals = defaults.child("global variables").children();
    let mut shared = Shared {
        source,
        defaults,
        globals: globals.map(|(name, it)| (name, (it, Cell::new(false)))).collect(),
        cipher: Cipher::default(),
        passwords: KnownPasswords::default(),
        keepass: Keepass::new(defaults, source),
        mask_bytes_left: Cell::new(masks::SIZE_LIMIT),
    };
    let mut harvest = Harvest { vault: shared.keepass.table(), ..Harvest::default() };
    harvest.notes.extend(staleness(&path));
    let replaced = |line| Note::Lost(format!("line {line}, whose key comes again further down"));
    harvest.notes.extend(document.replaced.iter().map(replaced));
    let connections = tree.connections(&mut harvest);
    shared.passwords = known_passwords(&shared, &connections);
    harvest.macros = global_macros(&shared, &connections, &mut harvest.notes);
    let macros = HashSet::from_iter(harvest.macros.iter().map(|(name, _)| name.clone()));
    let clusters = AutoClusters::read(defaults, &mut harvest.notes);
    for (mut entry, record) in connections {
        let mut scope = Scope::new(&shared, record, &entry.name);
        connection::read(&mut entry, &mut scope, &macros);
        clusters.tag(&mut entry, record);
        harvest.entries.push(entry);
    }
    note_preferences(&shared, &mut harvest.notes);
    Ok(harvest)
}

fn locate(path: &Path) -> Result<PathBuf, Error> {
    if path.is_dir() {
        let file = FILES.iter().map(|name| path.join(name)).find(|it| it.exists());
        return file.ok_or_else(|| {
            source::fault(path, format!("it has no asbru.yml or pac.yml; {GET_YAML}"))
        });
    }
    match path.extension().and_then(|it| it.to_str()) {
        Some("nfreeze" | "freeze" | "dumper") => {
            Err(source::fault(path, format!("only the YAML can be read; {GET_YAML}")))
        }
        _ => Ok(path.into()),
    }
}

/// Ásbrú saves each change to the nfreeze, and the YAML only as it quits.
fn staleness(path: &Path) -> Option<Note> {
    let changed = |path: &Path| path.metadata().ok()?.modified().ok();
    let store = path.with_extension("nfreeze");
    let lead = changed(&store)?.duration_since(changed(path)?).ok()?;
    let name = store.file_name()?.display();
    (lead > SAME_SAVE).then(|| {
        Note::Lost(format!(
            "any changes in {name}, which is newer than the YAML; quit Ásbrú, and import again"
        ))
    })
}

fn known_passwords(shared: &Shared, connections: &[(Entry, Record)]) -> KnownPasswords {
    let mut known = KnownPasswords::default();
    let mut global = Scope::new(shared, Record::default(), "");
    global_secrets(shared).for_each(|it| global.learn_secret(it));
    let own = connections.iter().map(|(entry, record)| {
        let mut scope = Scope::new(shared, *record, &entry.name);
        connection::learn_secrets(&mut scope);
        scope
    });
    own.chain([global]).flat_map(|scope| scope.secrets).for_each(|it| known.add(it));
    known
}

fn global_secrets<'a>(shared: &Shared<'a>) -> impl Iterator<Item = &'a str> {
    let hidden = shared.globals.values().map(|(it, _)| *it).filter(|it| it.flag("hidden"));
    let keys = ["sudo password", "jump pass", "proxy pass"];
    let master = shared.defaults.child("keepass").text("password");
    hidden
        .map(|it| it.text("value"))
        .chain(keys.map(|key| shared.defaults.text(key)))
        .chain([master])
}

fn global_macros(
    shared: &Shared,
    connections: &[(Entry, Record)],
    notes: &mut Vec<Note>,
) -> Vec<(String, Table)> {
    let (lists, mut scope) =
        (["remote commands", "local commands"], Scope::new(shared, Record::default(), ""));
    if lists.iter().all(|key| shared.defaults.list(key).next().is_none()) {
        return Vec::new();
    }
    let passwords = connections.iter().flat_map(|(_, it)| [it.text("pass"), it.text("passphrase")]);
    passwords.chain(global_secrets(shared)).for_each(|it| scope.learn_secret(it));
    macros::read(&scope, shared.defaults, lists, &HashSet::new(), notes)
}

fn note_preferences(shared: &Shared, notes: &mut Vec<Note>) {
    let unused = shared.globals.iter().filter(|(_, (_, is_used))| !is_used.get());
    let unused = Vec::from_iter(unused.map(|(name, _)| *name));
    if !unused.is_empty() {
        notes
            .push(Note::Lost(format!("global variables that nothing uses: {}", unused.join(", "))));
    }
    if shared.defaults.flag("auto accept key") {
        notes.push(Note::Changed(
            "a new host key is now asked about, and a changed one refused".into(),
        ));
    }
    if shared.keepass.is_used() {
        notes.push(Note::Changed(
            "the password of your KeePass database is asked for, not stored".into(),
        ));
    }
    if shared.defaults.get("terminal font").is_some() {
        notes.push(Note::Lost("Ásbrú's fonts, colours, key bindings and Perl scripts".into()));
    }
    if shared.defaults.flag("use gui password") {
        notes.push(Note::Lost("the password of Ásbrú's window".into()));
    }
}

/// A file chooser that was left alone gives the folder that it showed.
fn is_chosen_file(path: &str) -> bool {
    !path.trim().is_empty() && !Path::new(path).is_dir()
}
