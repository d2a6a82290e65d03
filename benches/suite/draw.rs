//! From a key on an attached terminal to the last byte that is drawn for it.
//!
//! What a key causes is drawn at once, so the pace of frames is no part of these times.

use std::fs::File;
use std::io::{Read, Write};

use criterion::Criterion;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::pty::{OpenptFlags, ioctl_tiocgptpeer, openpt, unlockpt};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use sessmux_harness::{DEADLINE, Flood, frame_row};
use tokio::sync::watch;

use crate::fixture::{FLOODS, ONCE, SIZE, Server, bench};

/// The last character of each screen, in turn. No text or status line has them.
const MARKS: [&str; 2] = ["þ", "ð"];
const ROWS: usize = SIZE.rows as usize;

pub(crate) fn add(criterion: &mut Criterion) {
    for (name, flood) in FLOODS {
        switch_tabs(criterion, name, || flood.lines(2 * ROWS, "\n"));
    }
    switch_tabs(criterion, "full-screen", || {
        let row = |row| frame_row(row / ROWS, row % ROWS, usize::from(SIZE.columns) - 1) + "\n";
        (0..2 * ROWS).map(row).collect()
    });
    // Each key moves all rows up by one.
    let scrolling = || {
        let [first, second] = MARKS;
        let script = format!(
            "stty -echo; cat text; printf {first}; set {second} {first}; while :; do \
             while read line <&3; do read _ || exit; printf '\\r%s\\n%s' \"$line\" $1; set $2 $1; \
             done 3<text; done"
        );
        Client::attach(&Flood::Plain.lines(2 * ROWS, "\n"), &[&script])
    };
    bench(criterion, "draw/scroll", ONCE, scrolling, |bencher, client| {
        bencher.iter(|| client.press("\r"));
    });
}

/// Both tabs stand still, so this leaves the emulator out.
fn switch_tabs(criterion: &mut Criterion, name: &str, two_screens: impl Fn() -> String) {
    let attach = || {
        let scripts = [("head", MARKS[0]), ("tail", MARKS[1])]
            .map(|(end, mark)| format!("{end} -n {ROWS} text; printf {mark}; read _"));
        let mut client = Client::attach(&two_screens(), &[&scripts[0], &scripts[1]]);
        client.press("\x02n");
        client
    };
    bench(criterion, &format!("draw/{name}"), ONCE, attach, |bencher, client| {
        bencher.iter(|| client.press("\x02n"));
    });
}

struct Client {
    terminal: File,
    buffer: Vec<u8>,
    /// How many marks have been seen.
    seen: usize,
    _server: Server,
}

impl Client {
    /// With a tab for each script. They find `text` in a file of that name.
    fn attach(text: &str, scripts: &[&str]) -> Self {
        let server = Server::new();
        server.home.write("text", text);
        let opened = server.run(Server::parse(&["new", "--", "sh", "-c", scripts[0]]));
        for script in &scripts[1..] {
            server.run(Server::parse(&["tab", "-d", "--", "sh", "-c", script]));
        }
        let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
        let master = openpt(flags).expect("a pty is free");
        let slave = unlockpt(&master).and_then(|()| ioctl_tiocgptpeer(&master, flags)).unwrap();
        let mut settings = tcgetattr(&slave).unwrap();
        settings.make_raw();
        tcsetattr(&slave, OptionalActions::Now, &settings).unwrap();
        let attachment = opened.attachment.expect("the caller has a terminal");
        tokio::spawn(sessmux_tui::attach(attachment, slave, watch::channel(SIZE).1, Vec::new()));
        let mut client =
            Self { terminal: master.into(), buffer: vec![0; 64 << 10], seen: 0, _server: server };
        client.press("");
        client
    }

    /// Waits for the next mark.
    fn press(&mut self, keys: &str) {
        self.terminal.write_all(keys.as_bytes()).expect("the pty is open");
        let (mark, deadline) = (MARKS[self.seen % 2].as_bytes(), DEADLINE.try_into().unwrap());
        // A read may end inside the mark, so each follows the last byte of the one before.
        self.buffer[0] = 0;
        loop {
            let ready = poll(&mut [PollFd::new(&self.terminal, PollFlags::IN)], Some(&deadline));
            assert_ne!(ready, Ok(0), "the screen was not drawn");
            let count = self.terminal.read(&mut self.buffer[1..]).expect("the client is attached");
            if memchr::memmem::find(&self.buffer[..=count], mark).is_some() {
                return self.seen += 1;
            }
            self.buffer[0] = self.buffer[count];
        }
    }
}
