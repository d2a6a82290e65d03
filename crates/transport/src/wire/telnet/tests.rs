use proptest::prelude::*;

use super::options::ANSWERS;
use super::parser::{DO, DONT, WILL, WONT};
use super::*;
use crate::wire::seeded;

fn client() -> Telnet {
    let mut telnet = Telnet::new(&TerminalOptions::default(), Size { columns: 255, rows: 24 });
    telnet.offer();
    telnet.replies.clear();
    telnet
}

/// The text and the replies.
fn hear(telnet: &mut Telnet, bytes: &[u8]) -> (Vec<u8>, Vec<u8>) {
    (telnet.receive(bytes.to_vec().into()).into(), std::mem::take(&mut telnet.replies))
}

fn events(bytes: &[u8]) -> Vec<Event> {
    let mut parser = Parser::default();
    bytes.iter().filter_map(|&byte| parser.step(byte, &mut Vec::new())).collect()
}

fn noise() -> impl Strategy<Value = Vec<u8>> {
    let likely = [IAC, IAC, IAC, IAC, DO, DONT, WILL, WONT, SB, SE, 0, 1, 3, 24, 31, b'\r'];
    let byte = prop_oneof![4 => prop::sample::select(likely.to_vec()), 1 => any::<u8>()];
    prop::collection::vec(byte, 0..200)
}

#[test]
fn commands_leave_only_text() {
    let bytes = b"a\xff\xffb\r\0c\xff\xf2d\xff\xfa\x63\xff\xff\xf0x\xff\xf0e\r\n\0";
    assert_eq!(hear(&mut client(), bytes).0, b"a\xffb\rcde\r\n\0");
}

#[test]
fn half_a_synch_takes_no_text() {
    assert_eq!(hear(&mut client(), b"a\xff\x1b[m").0, b"a\x1b[m");
}

#[test]
fn a_subnegotiation_without_an_end_does_not_take_the_session() {
    let bytes = [&[IAC, SB][..], &[b'x'; 4096], b"text"].concat();
    assert_eq!(hear(&mut client(), &bytes).0, b"text");
}

#[test]
fn what_is_agreed_is_not_repeated_and_the_width_is_escaped() {
    let mut telnet = client();
    let asks = [IAC, DO, ECHO, IAC, WILL, ECHO, IAC, DO, WINDOW_SIZE];
    let size = [IAC, SB, WINDOW_SIZE, 0, IAC, IAC, 0, 24, IAC, SE];
    assert_eq!(hear(&mut telnet, &asks).1, [&[IAC, WONT, ECHO][..], &size].concat());
    assert_eq!(hear(&mut telnet, &asks[3..]).1, [0_u8; 0]);
    assert!(!telnet.refuses_echo());
    assert_eq!(hear(&mut telnet, &[IAC, WONT, ECHO, IAC, WONT, ECHO]).1, [IAC, DONT, ECHO]);
    assert!(telnet.refuses_echo());
}

#[test]
fn enter_follows_the_mode_and_the_setting() {
    let text = || Bytes::from_static(b"a\rb\r\n\xff");
    let mut telnet = client();
    assert_eq!(telnet.send(text()), b"a\r\nb\r\n\xff\xff"[..]);
    telnet.is_literal = true;
    assert_eq!(telnet.send(text()), b"a\r\0b\r\n\xff\xff"[..]);
    hear(&mut telnet, &[IAC, DO, BINARY]);
    assert_eq!(telnet.send(text()), b"a\rb\r\n\xff\xff"[..]);
}

#[test]
fn a_logout_is_told_from_other_input() {
    for (keys, expected) in [
        ("ls\rexit\r", true),
        ("LOGOUT\r\n", true),
        ("exix\x7ft\r", true),
        ("\x04", true),
        ("exit\rls\r", false),
        ("echo exit\r", false),
        ("logouts\r", false),
    ] {
        let mut telnet = client();
        keys.bytes().for_each(|key| drop(telnet.send(vec![key].into())));
        assert_eq!(telnet.is_logout(Instant::now()), expected, "{keys:?}");
        assert!(!telnet.is_logout(Instant::now() + LOGOUT_TIME), "{keys:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_split_gives_the_same_text_and_replies(bytes in noise(), size in 1..9_usize) {
        let (mut telnet, mut text, mut replies) = (client(), Vec::new(), Vec::new());
        for piece in bytes.chunks(size) {
            let heard = hear(&mut telnet, piece);
            text.extend(heard.0);
            replies.extend(heard.1);
        }
        prop_assert_eq!((text, replies), hear(&mut client(), &bytes));
    }

    #[test]
    fn what_is_sent_arrives_as_text(text in noise()) {
        let mut telnet = Telnet { is_literal: true, ..client() };
        let sent = telnet.send(text.clone().into());
        prop_assert_eq!(hear(&mut client(), &sent), (text, Vec::new()));
    }

    #[test]
    fn negotiation_ends_with_a_server_that_answers_everything(
        start in noise(),
        verbs in prop::array::uniform4(WILL..=DONT),
    ) {
        let mut telnet = client();
        let mut replies = hear(&mut telnet, &start).1;
        for _ in 0..=2 * ANSWERS + 1 {
            let answer = |event| match event {
                Event::Negotiation(verb, option) => vec![IAC, verbs[usize::from(verb - WILL)], option],
                Event::Subnegotiation([option, _]) => vec![IAC, SB, option, SEND, IAC, SE],
            };
            let answers = Vec::from_iter(events(&replies).into_iter().flat_map(answer));
            replies = hear(&mut telnet, &answers).1;
        }
        prop_assert_eq!(replies, [0_u8; 0]);
    }
}
