//! What the outer terminal is asked when a client attaches, and its answers.

use std::io::Write;

use sessmux_vt::Swatch;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Color(Swatch, [u8; 3]),
    /// It knows kitty's keyboard protocol.
    KittyKeys,
    /// Its device attributes. Every terminal has some, so they are asked for last.
    Last,
}

pub(crate) fn ask(out: &mut Vec<u8>) {
    let named = [Swatch::Foreground, Swatch::Background, Swatch::Cursor];
    for swatch in named.into_iter().chain((0..16).map(Swatch::Indexed)) {
        _ = write!(out, "\x1b]{swatch};?\x1b\\");
    }
    out.extend(b"\x1b[?u\x1b[c");
}

impl Answer {
    pub(super) fn parse(reply: &[u8]) -> Option<Self> {
        match reply {
            [_, b'[', b'?', .., b'u'] => Some(Self::KittyKeys),
            [_, b'[', b'?', .., b'c'] => Some(Self::Last),
            [_, b']', text @ .., 0x07] | [_, b']', text @ .., 0x1b, b'\\'] => color(text),
            _ => None,
        }
    }
}

fn color(text: &[u8]) -> Option<Answer> {
    let (name, value) = str::from_utf8(text).ok()?.rsplit_once(';')?;
    let swatch = match name {
        "10" => Swatch::Foreground,
        "11" => Swatch::Background,
        "12" => Swatch::Cursor,
        _ => Swatch::Indexed(name.strip_prefix("4;")?.parse().ok()?),
    };
    // Each part has one to four digits, and is a fraction of the most that they could say.
    let mut parts = value.strip_prefix("rgb:").or(value.strip_prefix("rgba:"))?.split('/');
    let mut next = || {
        let digits = parts.next().filter(|digits| digits.len() <= 4)?;
        let (value, most) = (u32::from_str_radix(digits, 16).ok()?, (1 << (4 * digits.len())) - 1);
        Some(((value * 255 + most / 2) / most) as u8)
    };
    Some(Answer::Color(swatch, [next()?, next()?, next()?]))
}

/// Whether these bytes, which start with Escape, can only be a reply or the start of one.
pub(super) fn is_begun(bytes: &[u8]) -> bool {
    match bytes {
        [_, b']', rest @ ..] => {
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            digits > 0 && rest.get(digits) == Some(&b';')
        }
        [_, b'[', b'?' | b'>', ..] | [_, b'P', b'>' | b'!', b'|', ..] => true,
        _ => false,
    }
}
