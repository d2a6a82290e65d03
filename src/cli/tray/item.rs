//! What the desktop's panel sees of the tray.

use ksni::menu::{StandardItem, SubMenu};
use ksni::{Icon, MenuItem, Status, ToolTip};
use sessmux_core::Caller;
use tokio::sync::mpsc;

use super::menu::{Action, Item};
use super::{icon, survey};

const WIDEST_LABEL: usize = 80;

pub(super) struct StatusItem {
    pub(super) caller: Caller,
    pub(super) items: Vec<Item>,
    /// Why the last choice opened nothing.
    pub(super) failure: Option<String>,
    pub(super) chosen: mpsc::Sender<Action>,
}

impl ksni::Tray for StatusItem {
    const MENU_ON_ACTIVATE: bool = true;

    fn id(&self) -> String {
        "sessmux".into()
    }

    fn title(&self) -> String {
        "sessmux".into()
    }

    fn status(&self) -> Status {
        if self.failure.is_some() { Status::NeedsAttention } else { Status::Active }
    }

    fn icon_pixmap(&self) -> Vec<Icon> {
        icon::icons()
    }

    fn attention_icon_name(&self) -> String {
        "dialog-warning".into()
    }

    fn tool_tip(&self) -> ToolTip {
        // The description is markup.
        let text = self.failure.as_deref().unwrap_or("Open a host or a workspace");
        let description = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        ToolTip { title: self.title(), description, ..ToolTip::default() }
    }

    fn menu(&self) -> Vec<MenuItem<Self>> {
        let failure = self.failure.iter().flat_map(|it| [Item::Note(it.clone()), Item::Separator]);
        render(Vec::from_iter(failure).iter().chain(&self.items))
    }

    fn menu_about_to_show(&mut self) {
        self.items = tokio::task::block_in_place(|| survey::survey(&self.caller));
    }
}

fn render<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<MenuItem<StatusItem>> {
    let mut menu = Vec::new();
    for item in items {
        match item {
            Item::Action(text, action) => {
                let action = action.clone();
                let activate =
                    Box::new(move |it: &mut StatusItem| _ = it.chosen.try_send(action.clone()));
                menu.push(
                    StandardItem { label: label(text), activate, ..Default::default() }.into(),
                );
            }
            Item::Menu(text, inner) => {
                let submenu = render(inner.iter());
                menu.push(SubMenu { label: label(text), submenu, ..Default::default() }.into());
            }
            Item::Note(text) => menu.extend(rows(text).iter().map(|row| {
                StandardItem { label: label(row), enabled: false, ..Default::default() }.into()
            })),
            Item::Separator if matches!(menu.last(), None | Some(MenuItem::Separator)) => {}
            Item::Separator => menu.push(MenuItem::Separator),
        }
    }
    menu
}

/// An item has one line, and a message must be read to its end.
fn rows(text: &str) -> Vec<String> {
    let mut rows = Vec::<String>::new();
    for word in text.split_whitespace() {
        match rows.last_mut().filter(|row| row.len() + word.len() < WIDEST_LABEL) {
            Some(row) => row.extend([" ", word]),
            None => rows.push(word.into()),
        }
    }
    rows
}

/// A single underscore would vanish, and make the next letter a shortcut. A long name keeps both
/// ends, since either may be what tells it from its neighbour.
fn label(text: &str) -> String {
    let mut letters = Vec::from_iter(text.chars().map(|c| if c.is_control() { '?' } else { c }));
    if letters.len() > WIDEST_LABEL {
        letters.splice(WIDEST_LABEL / 2..letters.len() - WIDEST_LABEL / 2, ['…']);
    }
    String::from_iter(letters).replace('_', "__")
}
