//! A switch on a loopback port.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use sessmux_harness::wait_until;

use crate::user::User;

/// What a slow one reads in a second, and how much more its buffer holds.
const RATE: f64 = 960.0;
const BUFFER: f64 = 128.0;

/// It echoes, and answers each line with `sw#`, except these:
///
/// - `bad`, which is an error;
/// - `reload`, which asks for a key, and `show`, whose pager does;
/// - `hold`, after which the prompt is for the test to give;
/// - `exit`, which hangs up.
pub(super) struct Device {
    port: u16,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    /// Each byte that it did not drop, and when it came.
    heard: Vec<(u8, Instant)>,
    dropped: usize,
    is_mute: bool,
    peer: Option<TcpStream>,
}

impl Device {
    pub(super) fn new(user: &User, name: &str, settings: &str) -> Self {
        Self::start(user, name, settings, false)
    }

    /// One that drops what overflows its buffer.
    pub(super) fn slow(user: &User, name: &str, settings: &str) -> Self {
        Self::start(user, name, settings, true)
    }

    fn start(user: &User, name: &str, settings: &str, is_slow: bool) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let device = Self { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        user.add_hosts(name, device.port, &format!("protocol = 'tcp'\n{settings}"));
        let state = device.state.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|peer| _ = serve(peer, &state, is_slow));
        });
        device
    }

    pub(super) fn port(&self) -> u16 {
        self.port
    }

    pub(super) fn heard(&self) -> String {
        let bytes = Vec::from_iter(self.state.lock().unwrap().heard.iter().map(|(byte, _)| *byte));
        String::from_utf8_lossy(&bytes).into()
    }

    /// When the byte at this offset came.
    pub(super) fn time_of(&self, offset: usize) -> Instant {
        self.state.lock().unwrap().heard[offset].1
    }

    pub(super) fn dropped(&self) -> usize {
        self.state.lock().unwrap().dropped
    }

    /// Fails as soon as it hears anything else.
    #[track_caller]
    pub(super) fn wait_for(&self, expected: &str) {
        wait_until(&format!("the device to hear {expected:?}"), || {
            let heard = self.heard();
            assert!(expected.starts_with(&heard), "it heard {heard:?}, and not {expected:?}");
            heard == expected
        });
    }

    pub(super) fn say(&self, text: &str) {
        self.state.lock().unwrap().peer.as_ref().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// While it is mute its answers are lost, as on a link that has stalled.
    pub(super) fn set_mute(&self, is_mute: bool) {
        self.state.lock().unwrap().is_mute = is_mute;
    }

    pub(super) fn hang_up(&self) {
        self.state.lock().unwrap().peer.as_ref().unwrap().shutdown(Shutdown::Both).unwrap();
    }
}

fn serve(mut peer: TcpStream, state: &Mutex<State>, is_slow: bool) -> std::io::Result<()> {
    peer.set_nodelay(true)?;
    state.lock().unwrap().peer = Some(peer.try_clone()?);
    let (mut level, mut last_read) = (0.0, Instant::now());
    peer.write_all(b"sw#")?;
    let (mut line, mut wants_key, mut buffer) = (Vec::new(), false, [0; 1 << 16]);
    loop {
        peer.peek(&mut [0])?;
        let before = Instant::now();
        let count @ 1.. = peer.read(&mut buffer)? else { return Ok(()) };
        let now = Instant::now();
        // Wherever this thread was held up, the bytes came over all of that time.
        let since = std::mem::replace(&mut last_read, before);
        let drained = (now - since).as_secs_f64() * RATE;
        level = (level + count as f64 - drained).max(0.0);
        let dropped = if is_slow { (level - BUFFER).max(0.0) as usize } else { 0 };
        level -= dropped as f64;
        let (kept, mut answer) = (&buffer[..count - dropped], Vec::new());
        for &byte in kept {
            match byte {
                _ if std::mem::take(&mut wants_key) => answer.extend(b"\r\nsw#"),
                b'\r' | 3 => {
                    wants_key = [&b"reload"[..], b"show"].contains(&&line[..]);
                    answer.extend(match &std::mem::take(&mut line)[..] {
                        b"bad" => &b"\r\n% Invalid input\r\nsw#"[..],
                        b"reload" => b"\r\nProceed? [confirm]",
                        b"show" => b"\r\npage\r\n --More-- ",
                        b"hold" => b"\r\n",
                        b"exit" => {
                            _ = peer.shutdown(Shutdown::Both);
                            b""
                        }
                        _ => b"\r\nsw#",
                    });
                }
                8 | 0x7f => answer.extend(line.pop().map_or(&b""[..], |_| b"\x08 \x08")),
                _ => {
                    line.push(byte);
                    answer.push(byte);
                }
            }
        }
        // Under the lock, so that what a test says next comes after the answer.
        let mut state = state.lock().unwrap();
        state.heard.extend(kept.iter().map(|byte| (*byte, now)));
        state.dropped += dropped;
        if !state.is_mute {
            peer.write_all(&answer)?;
        }
    }
}
