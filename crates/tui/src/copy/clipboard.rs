//! Where a copy goes, and how it comes back.

use bytes::Bytes;
use sessmux_core::{INPUT_LIMIT, Input, Paste};
use sessmux_inventory::Clipboard;

use crate::client::Client;

/// Terminals drop a longer OSC 52, or show its end as text.
const TERMINAL_LIMIT: usize = 1 << 20;

impl Client {
    /// Puts text on the system's clipboard, in the way that the config names.
    fn set_clipboard(&mut self, text: Bytes) {
        match &self.ui.clipboard {
            Clipboard::Command(command) => self.attachment.pipe_copy(command, text),
            Clipboard::Terminal if text.len() > TERMINAL_LIMIT => self.notify(format!(
                "Only the paste buffer has this copy: a terminal's clipboard takes {} MiB. \
                 Set ui.clipboard to a command for more",
                TERMINAL_LIMIT >> 20
            )),
            Clipboard::Terminal => {
                let encoded = data_encoding::BASE64.encode(&text);
                self.display.unsent.extend(format!("\x1b]52;c;{encoded}\x07").bytes());
            }
            _ => {}
        }
    }

    /// Passes on what the focused pane's program has copied, and tells the user whose it is.
    pub(crate) fn relay_copy(&mut self) {
        let Some((session, text)) = self.display.copied.take() else { return };
        let has_focus =
            self.display.places().any(|(own, _, focused)| focused && own.id() == session.id());
        if has_focus && self.ui.pane_clipboard && !self.attachment.is_read_only() {
            // Pasted, they would be keys such as Ctrl-C.
            let is_key = |c: char| c.is_control() && !"\t\r\n".contains(c);
            let text = Bytes::from(String::from_utf8_lossy(&text).replace(is_key, ""));
            let unit = if text.len() == 1 { "byte" } else { "bytes" };
            self.notify(format!(
                "{} {} copied {} {unit}",
                session.label(),
                session.id(),
                text.len()
            ));
            self.attachment.set_buffer(text.clone());
            self.set_clipboard(text);
        }
    }

    pub(super) fn copy(&mut self, text: String, appends: bool) {
        if text.is_empty() {
            return;
        }
        let before = if appends { self.attachment.buffer() } else { Bytes::new() };
        if before.len() + text.len() > INPUT_LIMIT {
            return self
                .notify(format!("Nothing was copied: the limit is {} MiB", INPUT_LIMIT >> 20));
        }
        let amount = match (text.lines().count(), text.chars().count()) {
            (_, 1) => "1 character".into(),
            (1, _) if text.ends_with('\n') => "1 line".into(),
            (1, characters) => format!("{characters} characters"),
            (lines, _) => format!("{lines} lines"),
        };
        let paste = self.bindings.chord("paste-buffer").filter(|_| !self.attachment.is_read_only());
        let paste = paste.map(|chord| format!("; {chord} pastes")).unwrap_or_default();
        self.notify(format!("{} {amount}{paste}", if appends { "Added" } else { "Copied" }));
        let text = Bytes::from([&before, text.as_bytes()].concat());
        self.attachment.set_buffer(text.clone());
        self.set_clipboard(text);
    }

    pub(super) fn paste_buffer(&mut self) {
        let text = self.attachment.buffer();
        if text.is_empty() {
            let how = self.bindings.chord("copy-mode").map(|chord| format!("; {chord} copies"));
            return self.notify(format!("The paste buffer is empty{}", how.unwrap_or_default()));
        }
        // The user has to see what the paste does, unless it is a pattern to search for.
        let copying = self.copying_focus().filter(|_| !self.has_panel());
        if let Some(pane) = copying.filter(|pane| self.copies.readers[pane].prompt.is_none()) {
            self.leave_copy_mode(pane);
        }
        // As a terminal pastes: many devices take only a carriage return for Enter.
        let text = Vec::from_iter(text.iter().enumerate().filter_map(|(at, &byte)| match byte {
            b'\n' => (!text[..at].ends_with(b"\r")).then_some(b'\r'),
            byte => Some(byte),
        }));
        self.type_into_panes(&Input::Paste(Paste::new(text)));
    }
}
