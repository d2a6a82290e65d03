//! Keys in kitty's encoding: `CSI key:shifted:base ; modifiers:event u`.

use sessmux_vt::{Key, Modifiers};

const RELEASE: u32 = 3;

/// Gives nothing for a key that no pane could be told of, such as Mute.
pub(super) fn kitty_key(body: &[u8]) -> Option<Key> {
    let mut fields = str::from_utf8(body).ok()?.split(';').map(|field| {
        let mut numbers = field.split(':').map(|number| number.parse::<u32>().ok());
        [(); 3].map(|()| numbers.next().flatten())
    });
    let [key, shifted, base] = fields.next()?;
    let [modifiers, event, _] = fields.next().unwrap_or_default();
    let modifiers = Modifiers::from_kitty(modifiers.unwrap_or(1).try_into().ok()?);
    let key = key.filter(|_| event != Some(RELEASE))?;
    let number = match (base, shifted) {
        // On a Cyrillic layout, Ctrl-C is the key in the place of the C.
        (Some(base), _) if key > 0x7f && modifiers.contains(Modifiers::CONTROL) => base,
        (_, Some(shifted)) if modifiers.contains(Modifiers::SHIFT) => shifted,
        _ => key,
    };
    Key::from_number(number, modifiers)
}
