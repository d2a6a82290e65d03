//! An input as bytes on a stream, with other events between them.

/// No UTF-8 holds this byte.
const EVENT: u8 = 0xf8;

/// An event's three bytes mean what the target likes.
pub struct Step<'a> {
    pub event: [u8; 3],
    pub bytes: &'a [u8],
}

/// Each step is three bytes of an event, and then all up to the next 0xf8.
pub fn steps(input: &[u8]) -> impl Iterator<Item = Step<'_>> {
    let pieces = input.split(|&byte| byte == EVENT).filter_map(<[u8]>::split_first_chunk);
    pieces.map(|(&event, bytes)| Step { event, bytes })
}
