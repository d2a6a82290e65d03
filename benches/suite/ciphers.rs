//! Each cipher, between our client and OpenSSH's server.

use std::time::Instant;

use bytes::Bytes;
use criterion::{Bencher, Criterion};
use sessmux_harness::{Home, Sshd};
use sessmux_transport::{CommandInput, Connector, Dialogue, Execution, Stream};

use crate::fixture::{MIB, ONCE, ONE_MIB, RUNTIME, bench, environment, serve};

const CIPHERS: [&str; 10] = [
    "aes128-gcm@openssh.com",
    "aes256-gcm@openssh.com",
    "chacha20-poly1305@openssh.com",
    "aes128-ctr",
    "aes192-ctr",
    "aes256-ctr",
    "aes128-cbc",
    "aes192-cbc",
    "aes256-cbc",
    "3des-cbc",
];

/// Each is told how many MiB will pass, so that no sample starts with bytes already in a buffer.
const SOURCE: &str = "while read n; do dd if=/dev/zero bs=1M count=$n status=none; done";
const SINK: &str =
    "while read n; do dd of=/dev/null bs=1M count=$n iflag=fullblock status=none; echo; done";

type Measure = fn(&mut Bencher, &mut Channel);

pub(crate) fn add(criterion: &mut Criterion) {
    for cipher in CIPHERS {
        let kinds: [(_, _, _, Measure); 3] = [
            ("down", ONE_MIB, SOURCE, download),
            ("up", ONE_MIB, SINK, upload),
            ("keystroke", ONCE, "cat", keystroke),
        ];
        for (kind, throughput, command, measure) in kinds {
            let id = format!("cipher/{}/{kind}", cipher.trim_end_matches("@openssh.com"));
            bench(criterion, &id, throughput, || Channel::open(cipher, command), measure);
        }
    }
}

fn download(bencher: &mut Bencher, channel: &mut Channel) {
    bencher.iter_custom(|count| {
        let began = Instant::now();
        channel.exchange([format!("{count}\n").into()], count as usize * MIB);
        began.elapsed()
    });
}

fn upload(bencher: &mut Bencher, channel: &mut Channel) {
    let block = Bytes::from(vec![0; MIB]);
    bencher.iter_custom(|count| {
        let blocks = std::iter::repeat_n(block.clone(), count as usize);
        let began = Instant::now();
        channel.exchange([format!("{count}\n").into()].into_iter().chain(blocks), 1);
        began.elapsed()
    });
}

/// One byte up and one down, since only an answer keeps keys from sharing a packet.
fn keystroke(bencher: &mut Bencher, channel: &mut Channel) {
    bencher.iter(|| channel.exchange([Bytes::from_static(b"k")], 1));
}

struct Channel {
    output: Execution,
    input: CommandInput,
    _sshd: Sshd,
}

impl Channel {
    fn open(cipher: &str, command: &str) -> Self {
        let (home, connector, dialogue) = (Home::new(), Connector::new(), Dialogue::unattended());
        let ((sshd, host), environment) = (serve(&home, cipher), environment(&home));
        let command = format!("echo; {command}");
        let started = RUNTIME.block_on(connector.exec(&host, &command, &environment, &dialogue));
        let (output, input) = started.expect("the login works");
        let mut channel = Self { output, input, _sshd: sshd };
        channel.exchange([], 1);
        channel
    }

    fn exchange(&mut self, pieces: impl IntoIterator<Item = Bytes>, mut awaited: usize) {
        RUNTIME.block_on(async {
            for piece in pieces {
                self.input.write(piece).await.expect("the command reads");
            }
            while awaited > 0 {
                let (stream, bytes) = self.output.read().await.expect("the command runs");
                assert_eq!(stream, Stream::Stdout, "{bytes:?}");
                awaited = awaited.checked_sub(bytes.len()).expect("no more comes than was asked");
            }
        });
    }
}
