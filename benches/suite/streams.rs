//! What a pane reads from: a local pty, and one at the far end of SSH.

use std::time::Instant;

use bytes::{Buf, Bytes};
use criterion::Criterion;
use sessmux_harness::{Home, Sshd};
use sessmux_transport::{Connector, Dialogue, Link, Program, Received, spawn};

use crate::fixture::{MIB, ONCE, ONE_MIB, RUNTIME, SIZE, bench, environment, serve};

/// Lines of 63 bytes, which the pty makes 64.
const FLOOD: &str = "stty -echo; printf '\\1'; line=$(printf %062d 0); \
    while read n; do yes $line | head -c $((n * 16384 * 63)); done";
const ECHO: &str = "stty raw -echo; printf '\\1'; exec cat";

pub(crate) fn add(criterion: &mut Criterion) {
    for (kind, is_remote) in [("pty", false), ("ssh", true)] {
        let open = |command| move || Shell::open(is_remote, command);
        bench(
            criterion,
            &format!("stream/{kind}/flood"),
            ONE_MIB,
            open(FLOOD),
            |bencher, shell| {
                bencher.iter_custom(|count| {
                    let began = Instant::now();
                    shell.exchange(format!("{count}\r").into(), count as usize * MIB);
                    began.elapsed()
                });
            },
        );
        bench(
            criterion,
            &format!("stream/{kind}/keystroke"),
            ONCE,
            open(ECHO),
            |bencher, shell| {
                bencher.iter(|| shell.exchange(Bytes::from_static(b"k"), 1));
            },
        );
    }
}

struct Shell {
    link: Link,
    _sshd: Option<Sshd>,
    _home: Home,
}

impl Shell {
    /// Types `command`, and waits for the byte 1 that it prints.
    fn open(is_remote: bool, command: &str) -> Self {
        let (home, connector, dialogue) = (Home::new(), Connector::new(), Dialogue::unattended());
        let server = is_remote.then(|| serve(&home, "aes128-gcm@openssh.com"));
        let environment = environment(&home);
        let link = match &server {
            Some((_, host)) => {
                RUNTIME.block_on(connector.open(host, SIZE, &environment, &dialogue))
            }
            None => RUNTIME.block_on(spawn(&Program::shell(), SIZE, &environment)),
        };
        let (link, sshd) = (link.expect("the shell starts"), server.map(|(sshd, _)| sshd));
        let mut shell = Self { link, _sshd: sshd, _home: home };
        shell.exchange(format!("{command}\r").into(), 0);
        while !RUNTIME.block_on(shell.read()).ends_with(&[1]) {}
        shell
    }

    fn exchange(&mut self, mut keys: Bytes, mut awaited: usize) {
        RUNTIME.block_on(async {
            while !keys.is_empty() {
                keys.advance(self.link.writer.write(&keys).await.expect("the shell reads"));
            }
            while awaited > 0 {
                let count = self.read().await.len();
                awaited = awaited.checked_sub(count).expect("no more comes than was asked");
            }
        });
    }

    async fn read(&mut self) -> &[u8] {
        match self.link.reader.read().await {
            Received::Data(bytes) => bytes,
            Received::Ended(ending) => panic!("the shell has ended: {ending:?}"),
        }
    }
}
