//! A server's bytes give the same text however they are split, and what is sent arrives as it was.

#![no_main]
#![allow(dead_code, reason = "the included files serve their own crate too")]

#[path = "../../../crates/transport/src/wire/telnet/mod.rs"]
mod telnet;

use bytes::Bytes;
use sessmux_fuzz::{Step, steps};
use sessmux_inventory::TerminalOptions;
use sessmux_vt::Size;
use telnet::Telnet;

const TERM: &str = "xterm-256color";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [mut whole, mut split] = [(); 2].map(|()| client());
    for Step { event: [kind, a, b], bytes } in steps(input) {
        for telnet in [&mut whole, &mut split] {
            match kind % 4 {
                0 => telnet.resize(Size::new(a.into(), b.into())),
                1 => drop(telnet.send(vec![a, b].into())),
                _ => {}
            }
        }
        let pieces = bytes.chunks(1 + usize::from(kind / 4 % 8));
        let text = Vec::from_iter(pieces.flat_map(|piece| receive(&mut split, piece)));
        assert_eq!(receive(&mut whole, bytes), text);
        assert_eq!(whole.replies(), split.replies());
    }
    assert_eq!(whole.agreed(), split.agreed());
    assert_eq!(receive(&mut client(), whole.replies()), "", "a reply would be typed");

    let sent = client().send(Bytes::copy_from_slice(input));
    assert_eq!(receive(&mut client(), &sent), input);
});

/// It has made its offers, so that no split can come before or after them.
fn client() -> Telnet {
    let mut options = TerminalOptions::default();
    options.enter = Some(b"\r");
    let mut telnet = Telnet::new(&options, Size::new(255, 24));
    telnet.offer();
    telnet
}

fn receive(telnet: &mut Telnet, bytes: &[u8]) -> Bytes {
    telnet.receive(Bytes::copy_from_slice(bytes))
}
