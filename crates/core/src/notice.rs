use crate::session::one_line;

/// Something to tell the user, whichever pane they are looking at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// For the status line. It may be empty.
    pub text: String,
    /// Ring the bell.
    pub bell: bool,
    /// Ask the terminal for a desktop notification too.
    pub desktop: bool,
}

impl Notice {
    /// A few lines for the status line, stripped of control characters.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.lines().take(12).map(one_line).collect::<Vec<_>>().join("\n"),
            ..Self::default()
        }
    }

    /// Takes the place of one that no client has shown yet, and keeps its alarms.
    pub(crate) fn replace(&self, unshown: &mut Option<Self>) {
        let old = unshown.take().unwrap_or_default();
        let text = if self.text.is_empty() { old.text } else { self.text.clone() };
        *unshown =
            Some(Self { text, bell: self.bell || old.bell, desktop: self.desktop || old.desktop });
    }
}
