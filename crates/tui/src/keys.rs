//! What input does in each mode.

use std::time::Duration;

use sessmux_core::{Command, INPUT_LIMIT, Input, Refusal};
use sessmux_vt::{Key, KeyCode};

use tokio::time::Instant;

use crate::bindings::Action;
use crate::client::{Client, Exit};
use crate::editor::Editor;
use crate::input::Token;
use crate::line::{self, Edit};
use crate::mode::Mode;
use crate::typing::{character, without_keypad};

/// How long after `y` the rest of `yes` and Enter may follow.
const ANSWER_TIME: Duration = Duration::from_secs(1);
/// Who knows the key after the prefix presses it sooner, and sees no hints.
const HESITATION: Duration = Duration::from_millis(600);
/// A key that moves a border needs no prefix for this long after another.
const REPEAT_TIME: Duration = Duration::from_millis(500);

impl Client {
    /// Handles the input that has come, up to the first key that runs a command.
    pub(crate) fn handle_input(&mut self) {
        while self.running.is_none() && self.exit.is_none() {
            self.tokenizer.takes_alt_controls = self.has_panel();
            let is_ours = !matches!(self.mode, Mode::Pane)
                || self.has_panel()
                || self.copying_focus().is_some();
            let one_by_one = is_ours
                || self.repeats_until.is_some()
                || character(self.bindings.prefix).is_some();
            self.tokenizer.keeps_modifiers = !is_ours && self.display.has_extended_keys();
            self.tokenizer.prefix_over_panes = (!is_ours).then_some(self.bindings.prefix);
            self.tokenizer.expects_replies = self.inquiry.is_open();
            self.tokenizer.has_all_replies = self.inquiry.is_answered();
            match self.tokenizer.next(one_by_one) {
                Some(Token::Input(input)) => {
                    if matches!(self.mode, Mode::Prefix { .. }) {
                        self.accept_focus();
                    }
                    let was_displaced = self.is_displaced();
                    self.handle(self.as_prefix(input));
                    if !was_displaced {
                        self.accept_focus();
                    }
                }
                Some(Token::Answer(answer)) => self.hear(answer),
                Some(Token::OversizedPaste) => {
                    self.notify(format!(
                        "Nothing was pasted: the limit is {} MiB",
                        INPUT_LIMIT >> 20
                    ));
                }
                None => return,
            }
        }
    }

    /// The prefix is the prefix with or without Shift, as it is on any other terminal.
    fn as_prefix(&self, input: Input) -> Input {
        match input {
            Input::Key(key) if key.plain() == Some(self.bindings.prefix) => {
                Input::Key(self.bindings.prefix)
            }
            other => other,
        }
    }

    fn handle(&mut self, input: Input) {
        let key = match input {
            Input::Mouse(_) if matches!(self.mode, Mode::Popup(_)) => None,
            Input::Mouse(mouse) => return self.point(mouse),
            Input::Focus(_) => return drop(self.attachment.type_input(&input)),
            Input::Key(key) => Some(key),
            _ => None,
        };
        let may_repeat = self.repeats_until.take().is_some_and(|until| Instant::now() < until);
        if let Some(key) = key.filter(|key| may_repeat && self.bindings.repeats(*key)) {
            return self.press_bound(key);
        }
        let mode = std::mem::take(&mut self.mode);
        self.is_stale |= !matches!(mode, Mode::Pane);
        match (mode, key) {
            (Mode::Pane | Mode::Help { .. } | Mode::Numbers { .. }, Some(key))
                if key == self.bindings.prefix =>
            {
                let hints_due = Some(Instant::now() + HESITATION);
                (self.mode, self.is_stale, self.notice) = (Mode::Prefix { hints_due }, true, None);
            }
            (Mode::Pane, _) => self.type_into_panes(&input),
            (Mode::Prefix { .. }, Some(key)) => self.press_bound(key),
            (Mode::Help { scroll }, Some(key)) if character(key) == Some(' ') => {
                self.mode = Mode::Help { scroll: scroll + 1 };
            }
            // Or the first letter of a command would close it, and the rest would run.
            (Mode::Help { scroll }, Some(key))
                if character(key).is_some_and(|c| !"q?".contains(c)) =>
            {
                self.mode = Mode::Help { scroll };
            }
            (Mode::Confirm { command, .. }, Some(key)) => match character(key) {
                Some('y' | 'Y') => {
                    self.answer("yes", 1);
                    self.start(*command);
                }
                Some('n' | 'N') => self.answer("no", 1),
                _ => {}
            },
            (Mode::Answered { word, length, .. }, key) => match key {
                Some(key) if key.code == KeyCode::Enter => {}
                Some(key) if character(key).is_some_and(|c| word[length..].starts_with(c)) => {
                    self.answer(word, length + 1)
                }
                _ => {
                    self.type_text(&word[1..length]);
                    self.handle(input);
                }
            },
            (Mode::Naming { what, name }, _) => self.edit_name(what, name, &without_keypad(&input)),
            (Mode::Numbers { panes, typed }, Some(key)) => self.type_number(panes, typed, key),
            (Mode::Popup(mut popup), _) => {
                self.follow(popup.handle(&without_keypad(&input)), popup)
            }
            (_, None) => self.notify("That went to no pane; send it again".into()),
            (Mode::Help { .. }, Some(_)) => {}
        }
    }

    fn answer(&mut self, word: &'static str, length: usize) {
        self.mode = Mode::Answered { word, length, until: Instant::now() + ANSWER_TIME };
    }

    /// Once no Enter has come, what looked like the rest of an answer was for the pane after all.
    /// Says when that will be.
    pub(crate) fn expire_answer(&mut self, now: Instant) -> Option<Instant> {
        let Mode::Answered { word, length, until } = self.mode else { return None };
        if now >= until {
            self.mode = Mode::Pane;
            self.type_text(&word[1..length]);
        }
        (now < until).then_some(until)
    }

    fn type_text(&mut self, text: &'static str) {
        if !text.is_empty() {
            self.type_into_panes(&Input::Text(text.into()));
        }
    }

    pub(crate) fn type_into_panes(&mut self, input: &Input) {
        if self.has_panel() && self.attachment.would_stop_rollout(input) {
            self.close_panels();
        }
        if self.has_panel() {
            return self.type_into_panel(input);
        }
        if self.is_displaced() {
            return self.is_stale = true;
        }
        if let Some(pane) = self.copying_focus()
            && !self.leave_for_typing(pane, input)
        {
            return self.type_into_copy(pane, input);
        }
        if self.attachment.is_read_only() {
            let detach = self.bindings.chord("detach").map(|chord| format!("; {chord} detaches"));
            return self.notify(format!("Keys reach no pane{}", detach.unwrap_or_default()));
        }
        self.display.expect_echo();
        let refused = self.attachment.type_input(input);
        // The borders already show who is at another prompt, which is no fault.
        let mut missed = refused
            .iter()
            .filter(|(_, why)| !matches!(why, Refusal::OtherPrompt | Refusal::PassedOver));
        match (missed.next(), missed.count()) {
            (None, _) => self.is_stale |= self.notice.take().is_some(),
            (Some((session, why)), 0) => self.notify(format!("{} {why}", session.label())),
            (Some((session, _)), more) => {
                self.notify(format!("Not sent to {} and {more} more", session.label()))
            }
        }
    }

    fn press_bound(&mut self, key: Key) {
        self.attachment.release();
        self.repeats_until = self.bindings.repeats(key).then(|| Instant::now() + REPEAT_TIME);
        match self.bindings.action(key) {
            Some(action) => self.act(action),
            None if matches!(key.code, KeyCode::Escape | KeyCode::Enter) => {}
            None => {
                let help = self
                    .bindings
                    .chord("show-keys")
                    .map(|chord| format!("; {chord} lists the keys"));
                self.notify(format!(
                    "{} {key} does nothing{}",
                    self.bindings.prefix,
                    help.unwrap_or_default()
                ));
            }
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Detach => self.exit = Some(Exit::Detached(self.workspace.clone())),
            Action::ShowKeys => self.mode = Mode::Help { scroll: 0 },
            Action::SendPrefix => self.type_into_panes(&Input::Key(self.bindings.prefix)),
            Action::AskTabName => self.ask_tab_name(),
            Action::AskWorkspaceName => {
                self.mode = Mode::Naming { what: "Workspace", name: line::holding(&self.workspace) }
            }
            Action::Palette { text } => self.open_palette(text.unwrap_or_default()),
            Action::Workspaces => self.open_workspaces(),
            Action::PaneNumbers => self.show_numbers(),
            Action::Members => self.open_members(),
            Action::OpenGroup => self.open_group(),
            Action::Redraw => self.resize(self.size),
            Action::Copy(action) => self.act_on_copy(action),
            Action::None => {}
            Action::Run(mut command) => match self.attachment.question(&mut command) {
                Some(question) => self.mode = Mode::Confirm { question, command: command.into() },
                None => self.start(command),
            },
        }
    }

    pub(crate) fn start(&mut self, command: Command) {
        let attachment = self.attachment.clone();
        self.running = Some(Box::pin(async move { attachment.run(command).await }));
    }

    pub(crate) fn run_words(&mut self, words: &[impl AsRef<str>]) {
        match Action::parse(words) {
            Ok(action) => self.act(action),
            Err(cause) => self.notify(cause),
        }
    }

    fn ask_tab_name(&mut self) {
        let tab = self.attachment.view().map(|mut view| view.tabs.swap_remove(view.current));
        let name = tab.filter(|tab| tab.is_named).map(|tab| tab.name).unwrap_or_default();
        (self.mode, self.is_stale) =
            (Mode::Naming { what: "Tab", name: line::holding(&name) }, true);
    }

    fn edit_name(&mut self, what: &'static str, mut name: Editor, input: &Input) {
        let command = format!("rename-{}", what.to_lowercase());
        match line::ask(&mut name, input) {
            Edit::Entered => self.run_words(&[&command, "--", name.text()]),
            Edit::Cancelled => {}
            Edit::Editing | Edit::Refused(_) => self.mode = Mode::Naming { what, name },
        }
    }

    fn show_numbers(&mut self) {
        let panes = Vec::from_iter(self.display.places().map(|(session, ..)| session.id()));
        match panes.len() {
            0 | 1 => self.notify("Only one pane shows".into()),
            _ => self.mode = Mode::Numbers { panes, typed: String::new() },
        }
    }

    fn type_number(&mut self, panes: Vec<sessmux_core::PaneId>, mut typed: String, key: Key) {
        let Some(digit) = character(key).filter(char::is_ascii_digit) else { return };
        typed.push(digit);
        if typed.len() < crate::chrome::numbers::digits(panes.len()) {
            return self.mode = Mode::Numbers { panes, typed };
        }
        match typed.parse().ok().and_then(|number: usize| panes.get(number)) {
            Some(pane) => self.run_words(&["focus", "-t", &pane.to_string()]),
            None => self.notify(format!("There is no pane {typed}")),
        }
    }
}
