//! The modes that matter outside the emulator.

/// What a program has asked of its terminal's input and drawing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Modes {
    /// Cursor keys send `SS3` sequences (mode 1).
    pub application_cursor: bool,
    /// The keypad sends `SS3` sequences (DECKPAM).
    pub application_keypad: bool,
    /// Pastes come between markers (mode 2004).
    pub bracketed_paste: bool,
    /// The program wants to hear when it gains and loses the focus (mode 1004).
    pub focus_events: bool,
    /// The program is halfway through a frame (mode 2026).
    pub(crate) synchronized: bool,
    /// The alternate screen is showing.
    pub alternate_screen: bool,
    /// The mouse events that the program wants.
    pub mouse: MouseTracking,
    /// Mouse events are sent in the SGR form (mode 1006).
    pub sgr_mouse: bool,
    /// How keys with modifiers are sent.
    pub keys: KeyEncoding,
}

/// How a program wants keys such as Shift-Enter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyEncoding {
    /// Without the modifiers that a VT220 could not send.
    #[default]
    Legacy,
    /// As `CSI 27 ; modifiers ; key ~`, if they have no well-known bytes (`modifyOtherKeys` 1).
    OtherKeys,
    /// The same for Control and Alt with any character (`modifyOtherKeys` 2).
    AllOtherKeys,
    /// As `CSI key ; modifiers u`: kitty's protocol, with the flag that disambiguates.
    Kitty,
}

/// Which mouse events are reported. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum MouseTracking {
    /// None.
    #[default]
    Off,
    /// Presses of the three buttons, without modifiers (mode 9).
    Press,
    /// Presses, releases and the wheel (mode 1000).
    Click,
    /// Also motion with a button held (mode 1002).
    Drag,
    /// Also motion with no button held (mode 1003).
    Motion,
}
