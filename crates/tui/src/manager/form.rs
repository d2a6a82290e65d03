//! The form that adds, edits or clones a host.

use sessmux_core::Input;
use sessmux_inventory::{Catalog, Error, Host, Origin, holds_password};

use super::list::{Heading, List, Row};
use crate::editor::Editor;
use crate::line;
use crate::typing::key_name;

const FIELDS: &[(&str, &str)] = &[
    ("name", "What you call it. A new one may be a range, such as web[01-20]"),
    ("address", "A DNS name or IP address, or a template such as {name}.example.com"),
    ("port", "From 1 to 65535"),
    ("user", "Who to log in as"),
    ("group", "Such as prod/eu; the host takes that group's settings"),
    ("tags", "Such as web, canary"),
    ("identity", "A key file, such as ~/.ssh/id_ed25519"),
    ("password", r#"{ env = "NAME" }, { keepass = "Entry" } or { ask = true }; else plain text"#),
    ("jump", "Jump hosts, the nearest first; [] for none"),
    ("proxy", "Such as socks5://proxy:1080, or none"),
    ("forward", "Such as L 8080:localhost:80, D 1081"),
    ("forward_agent", "true lets the host use your SSH agent"),
    ("reconnect", "true connects again after a lost link"),
    ("legacy", "true also offers old SSH algorithms"),
    ("protocol", "ssh, telnet, tcp, serial, rdp, vnc, command, or local for a shell here"),
    ("mac", "For Wake-on-LAN, such as 02:00:5e:10:00:01"),
];

#[derive(Clone)]
pub(super) enum Purpose {
    Add,
    Edit(String),
    Copy(String),
}

pub(super) struct Field {
    pub(super) key: &'static str,
    pub(super) hint: &'static str,
    pub(super) editor: Editor,
    /// What applies while it is empty.
    pub(super) fallback: String,
    /// Its value may hold a password, and is not loaded. It stays unless the field is edited.
    pub(super) is_hidden: bool,
    is_changed: bool,
}

impl Field {
    pub(super) fn is_masked(&self) -> bool {
        holds_password(self.key, self.editor.text())
    }

    fn set(&mut self, text: &str) {
        (self.editor, self.is_changed) = (line::holding(text), !text.is_empty());
    }
}

pub(super) struct Form {
    pub(super) purpose: Purpose,
    pub(super) fields: Vec<Field>,
    pub(super) focus: usize,
    /// Where the changes will go, or what else to know.
    pub(super) note: String,
    /// Esc was pressed once.
    pub(super) is_leaving: bool,
    is_typed_in: bool,
}

impl Form {
    fn new(purpose: Purpose) -> Self {
        let field = |&(key, hint)| Field {
            key,
            hint,
            editor: Editor::default(),
            fallback: String::new(),
            is_hidden: false,
            is_changed: false,
        };
        let fields = FIELDS.iter().map(field).collect();
        Self {
            purpose,
            fields,
            focus: 0,
            note: String::new(),
            is_leaving: false,
            is_typed_in: false,
        }
    }

    fn field(&mut self, key: &str) -> Option<&mut Field> {
        self.fields.iter_mut().find(|field| field.key == key)
    }

    /// It starts with the address or the group under the cursor.
    pub(super) fn for_new(list: &List) -> Self {
        let mut form = Self::new(Purpose::Add);
        let mut set = |key, text: &str| form.field(key).into_iter().for_each(|it| it.set(text));
        match list.row() {
            Some(Row::Address(text)) => {
                let (name, ..) = Catalog::split_address(text).unwrap_or_default();
                set("name", &name);
                set("address", &name);
                // ssh_config goes by the name, so another name needs all this spelt out.
                if let Ok((host, _)) = list.catalog.describe(text) {
                    for key in ["address", "port", "user", "jump"] {
                        if is_set(&host, key) {
                            set(key, &fallback(&host, key, false));
                        }
                    }
                    if host.ssh.proxy_command.is_some() {
                        form.note = "Its ProxyCommand goes by this name in ssh_config".into();
                    }
                }
                // A saved host with another user or port keeps its other settings.
                if list.catalog.position(&name).is_some() {
                    form.purpose = Purpose::Copy(name);
                }
            }
            Some(Row::Heading { heading: Heading::Group(group), .. }) => set("group", group),
            _ => {}
        }
        form
    }

    pub(super) fn for_host(catalog: &Catalog, name: String, is_copy: bool) -> Result<Self, Error> {
        let purpose = if is_copy { Purpose::Copy } else { Purpose::Edit };
        let mut form = Self::new(purpose(name.clone()));
        form.fields[0].editor = line::holding(&name);
        let (written, mut others) = (catalog.written(&name, is_copy)?, Vec::new());
        let is_bare = written.is_empty();
        for (key, text) in written {
            match (form.field(&key), text) {
                (Some(field), Some(text)) => field.editor = line::holding(&text),
                (Some(field), None) => field.is_hidden = true,
                (None, _) => others.push(key),
            }
        }
        if let Ok((host, _)) = catalog.describe(&name) {
            let is_inherited = |it: &&mut Field| it.editor.text().is_empty() && !it.is_hidden;
            for field in form.fields.iter_mut().filter(is_inherited) {
                field.fallback = fallback(&host, field.key, is_copy);
            }
        }
        if !others.is_empty() {
            form.note = format!("It also keeps: {}", others.join(", "));
        } else if is_bare && !is_copy {
            form.note = "What you set here applies to this host alone".into();
        }
        Ok(form)
    }

    pub(super) fn name(&self) -> String {
        self.fields[0].editor.text().trim().into()
    }

    /// Only these are written, so the rest stays as the file has it.
    pub(super) fn changes(&self) -> Vec<(String, String)> {
        let value = |field: &Field| match field.key {
            "password" if field.is_masked() => field.editor.text().into(),
            _ => field.editor.text().trim().into(),
        };
        let changed = self.fields[1..].iter().filter(|field| field.is_changed);
        changed.map(|field| (field.key.into(), value(field))).collect()
    }

    pub(super) fn is_changed(&self) -> bool {
        self.is_typed_in
    }

    pub(super) fn step(&mut self, fields: isize) {
        let count = self.fields.len().cast_signed();
        self.focus = (self.focus.cast_signed() + fields).rem_euclid(count).cast_unsigned();
    }

    pub(super) fn focus_on(&mut self, index: usize) {
        self.focus = index.min(self.fields.len() - 1);
    }

    pub(super) fn press(&mut self, input: &Input) -> Result<(), &'static str> {
        match &*key_name(input) {
            "Tab" | "Down" | "C-n" => self.step(1),
            "S-Tab" | "Up" | "C-p" => self.step(-1),
            key => {
                let field = &mut self.fields[self.focus];
                let is_cleared =
                    field.is_hidden && matches!(key, "BSpace" | "C-h" | "C-u" | "Delete");
                if line::edit(&mut field.editor, input)? || is_cleared {
                    (field.is_changed, field.is_hidden, self.is_typed_in) = (true, false, true);
                }
            }
        }
        Ok(())
    }
}

/// What a host takes from elsewhere.
fn fallback(host: &Host, key: &str, is_copy: bool) -> String {
    match key {
        "address" if !is_copy => host.address.clone(),
        "port" => host.port.to_string(),
        "user" => host.user.clone(),
        "group" => host.group.clone().unwrap_or_default(),
        "tags" => host.tags.join(", "),
        "jump" => host.jump.join(", "),
        "protocol" => host.protocol.to_string(),
        _ if is_set(host, key) => "inherited".into(),
        _ => String::new(),
    }
}

pub(super) fn is_set(host: &Host, key: &str) -> bool {
    host.origins().any(|(own, origin)| own == key && *origin != Origin::Default)
}
