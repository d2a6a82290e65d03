//! What every link does, whatever carries it.

use std::time::Duration;

use bytes::{Buf, Bytes};
use sessmux_harness::Sshd;
use sessmux_inventory::{Host, Protocol};
use sessmux_transport::{Connector, Ending, Received};
use sessmux_vt::Size;
use tokio::time::timeout;

use crate::session::{Session, exists, soon, until, write_all};
use crate::user::User;

macro_rules! on_each_link {
    ($($check:ident),*) => {$(
        mod $check {
            use super::*;

            #[tokio::test]
            async fn local() {
                let (user, mut host) = (User::new(), Host::new("here"));
                host.protocol = Protocol::Local;
                $check(user.open(&host, &[]).await.works().await).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn openssh() {
                let user = User::new();
                let sshd = Sshd::builder().authorize(&user.home.key("id")).config("RekeyLimit 512K").start();
                $check(user.open(&user.host(&sshd), &[]).await.works().await).await;
            }

            #[tokio::test]
            async fn practice() {
                let user = User { connector: Connector::practice(), ..User::new() };
                $check(user.open(&Host::new("web1"), &[]).await.works().await).await;
            }
        }
    )*};
}

on_each_link!(
    all_output_comes_before_the_ending,
    a_signal_is_named,
    a_resize_comes_before_later_input,
    ctrl_c_stops_a_flood,
    a_large_paste_survives_cancelled_reads_and_writes,
    a_stuck_write_ends_with_the_session,
    dropping_both_halves_ends_the_program
);

/// The marker is not in the echo of the command.
async fn start(session: &mut Session, setup: &str, command: &str) {
    session.send(&format!("{setup}; printf 'go%s' '!'; {command}\n")).await;
    session.expect("go!").await;
}

async fn all_output_comes_before_the_ending(mut session: Session) {
    start(&mut session, "true", "exec sh -c 'seq 200000; exit 7'").await;
    let (output, ending) = session.finish().await;
    assert!(output == (1..=200_000).map(|n| format!("{n}\r\n")).collect::<String>());
    assert_eq!(ending, Ending::Exited(7));
    assert_eq!(session.reader.read().await, Received::Ended(ending));
}

async fn a_signal_is_named(mut session: Session) {
    session.send("kill -KILL $$\n").await;
    assert_eq!(session.finish().await.1, Ending::Signalled("KILL".into()));
}

async fn a_resize_comes_before_later_input(mut session: Session) {
    start(&mut session, "true", "stty size; echo $TERM; while read a; do stty size; done").await;
    session.expect("24 80\r\nxterm-256color").await;
    for columns in 1..20 {
        session.writer.resize(Size::new(columns, 50)).await;
        session.send("\n").await;
        session.expect(&format!("50 {columns}\r\n")).await;
    }
}

async fn ctrl_c_stops_a_flood(mut session: Session) {
    start(&mut session, "true", "yes").await;
    session.expect(&"y\r\n".repeat(1000)).await;
    session.send("\x03").await;
    let stale = session.expect("$ ").await;
    assert!(stale.len() < 2_000_000, "{} bytes followed the Ctrl-C", stale.len());
    session.works().await;
}

async fn a_large_paste_survives_cancelled_reads_and_writes(mut session: Session) {
    let paste: Bytes = (0..5_000_000u32).map(|n| (n % 251) as u8).collect();
    start(&mut session, "stty raw -echo", "exec cat").await;
    let write = async {
        let mut rest = paste.clone();
        while !rest.is_empty() {
            if let Ok(written) = timeout(Duration::ZERO, session.writer.write(&rest)).await {
                rest.advance(written.unwrap());
            }
        }
    };
    let mut echoed = Vec::new();
    let read = async {
        while echoed.len() < paste.len() {
            match timeout(Duration::ZERO, session.reader.read()).await {
                Ok(Received::Data(data)) => echoed.extend(data),
                Ok(Received::Ended(ending)) => panic!("{ending}"),
                Err(_) => {}
            }
        }
    };
    soon(async { tokio::join!(write, read) }).await;
    assert!(echoed == paste);
}

async fn a_stuck_write_ends_with_the_session(mut session: Session) {
    start(&mut session, "stty raw -echo", "exec dd bs=1 count=20000 of=/dev/null").await;
    let paste = Bytes::from(vec![b'x'; 1 << 20]);
    let write = async { while session.writer.write(&paste).await.is_ok() {} };
    let read = async {
        loop {
            if let Received::Ended(ending) = session.reader.read().await {
                return ending;
            }
        }
    };
    assert_eq!(soon(async { tokio::join!(write, read) }).await.1, Ending::Exited(0));
}

async fn dropping_both_halves_ends_the_program(mut session: Session) {
    start(&mut session, "stty raw -echo", "echo $$; exec sleep 600").await;
    let pid = session.expect("\n").await;
    let Session { reader, mut writer, .. } = session;
    drop(reader);
    write_all(&mut writer, "still open".into()).await;
    assert!(exists(&pid));
    drop(writer);
    until(|| !exists(&pid)).await;
}
