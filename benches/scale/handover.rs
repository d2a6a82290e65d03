//! From a key to every connection having taken it. Only the inside of a server can see that.

use std::time::{Duration, Instant};

use clap::{FromArgMatches, Subcommand};
use parking_lot::Mutex;
use sessmux_core::{Caller, Command, Input, Mux, State};
use sessmux_harness::wait_until;
use sessmux_secrets::Environment;
use sessmux_vt::Size;

use crate::lab::Lab;
use crate::{median, report};

pub(crate) fn measure(lab: &Lab) {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
    let runtime = runtime.expect("a runtime starts");
    let _inside = runtime.enter();
    let mut environment = Environment::default();
    lab.home.env().into_iter().for_each(|(name, value)| environment.set(name, value));
    let caller = Caller::new(environment, None).with_terminal(Size::new(200, 50));
    let parser = Command::augment_subcommands(clap::Command::new("").no_binary_name(true));
    let command = Command::from_arg_matches(&parser.get_matches_from(lab.opening()))
        .expect("it is a command");

    let (mux, sessions) =
        (Mux::new(lab.home.path().join("socket")), std::sync::Arc::new(Mutex::new(Vec::new())));
    let opened = sessions.clone();
    mux.on_session(move |session| opened.lock().push(session.clone()));
    let reply = runtime.block_on(mux.run(command, &caller)).expect("the cluster opens");
    let attachment = reply.attachment.expect("the caller has a terminal");
    let sessions = std::mem::take(&mut *sessions.lock());
    wait_until("every prompt", || {
        sessions.iter().all(|it| it.state() == State::Live && it.cursor_line().contains('$'))
    });
    attachment.view();
    let lines: Vec<_> = sessions.iter().filter_map(|session| session.line()).collect();

    let wait = |is_done: &dyn Fn(usize) -> bool| {
        for index in 0..lines.len() {
            while !is_done(index) {
                std::thread::sleep(Duration::from_micros(500));
            }
        }
    };
    let hand_over = || {
        let began = Instant::now();
        assert!(attachment.type_input(&Input::Text("x".into())).is_empty());
        wait(&|index| lines[index].unsent() == 0);
        began
    };
    let mut echoes = Vec::new();
    let handed = median(|_| {
        let began = hand_over();
        let handed = began.elapsed();
        wait(&|index| sessions[index].silence().is_none());
        echoes.push(began.elapsed());
        handed
    });
    echoes.sort();
    report("a key is handed to every connection, ms", handed);
    report("and every host has echoed it, ms", echoes[echoes.len() / 2].as_secs_f64() * 1e3);
    // Real hosts have cores of their own, and take none of ours in the middle of a broadcast.
    if let Some(sshd) = &lab.sshd {
        sshd.freeze_sessions();
        report("handed over while the hosts are stopped, ms", median(|_| hand_over().elapsed()));
    }
    mux.close();
}
