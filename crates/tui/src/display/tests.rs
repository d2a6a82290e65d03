//! A client on real panes, whose programs print whatever they are sent.

use std::sync::Arc;
use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sessmux_core::{Caller, Input, Mux, Session};
use sessmux_vt::{Size, Terminal};
use tokio::time::Instant;

use super::pane::LONGEST_HOLD;
use super::{Display, FRAME};
use crate::bindings::Action;
use crate::client::Client;

const ECHO: [&str; 4] =
    ["--", "/bin/sh", "-c", r"PATH=/usr/bin:/bin; stty raw -echo; printf '\033]2;0\007'; exec cat"];
const OUTPUT: &str = "(word |  |中文|😀|e\u{301}|⚠\u{fe0f} ?|👩\u{200d}👧|🇩🇪|👍🏽|\r\n|\x1b[M78]|\
    \x1b\\]8;;(a:b)?\x07|\x1b\\[([1-9];[1-9][0-9]?H|[012]?[JK]|[1-3][@PLMSTX]|2;5r|r|[0-6] q|\
    (0|1;31|44|7|4:3|48;2;1;2;3)m|\\?(25|1049|2026)[hl])){1,25}";
/// Overlays, notices, layouts, focus and copy mode.
const KEYS: [&str; 14] = [
    "\x02?", "\x02:s", "\x02q", "\x02,", "\x02x", "\x02~", "\x02[", "\x03", "\x03", "\x02z",
    "\x02o", "\x02 ", "\x02L", "\x02K",
];

#[derive(Clone, Debug)]
enum Step {
    Output(usize, String),
    Keys(&'static str),
    Resize(u16, u16),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        6 => (0..3usize, OUTPUT).prop_map(|(pane, text)| Step::Output(pane, text)),
        3 => select(&KEYS).prop_map(Step::Keys),
        1 => (1..70u16, 1..22u16).prop_map(|(columns, rows)| Step::Resize(columns, rows)),
    ]
}

async fn start(mux: &Mux, size: Size) -> Client {
    let caller = Caller::new(Default::default(), None).with_terminal(size);
    let command = |words: &[&str]| match Action::parse(&[words, &ECHO].concat()) {
        Ok(Action::Run(command)) => command,
        _ => panic!("{words:?} is no command"),
    };
    let attachment = mux.run(command(&["new"]), &caller).await.unwrap().attachment.unwrap();
    for side in ["--right", "--down"] {
        attachment.run(command(&["split", side])).await.unwrap();
    }
    Client::new(attachment, size, Vec::new())
}

async fn wait_for_title(session: &Session, title: usize) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while session.terminal().title() != title.to_string() {
        assert!(Instant::now() < deadline, "the pane did not print title {title}");
        tokio::task::yield_now().await;
    }
}

/// Draws until nothing is held back.
fn settle(client: &mut Client, outer: &mut Terminal, now: &mut Instant) {
    for _ in 0..2 {
        *now += LONGEST_HOLD;
        client.draw(*now);
    }
    outer.feed(&std::mem::take(&mut client.display.unsent));
}

fn look(outer: &Terminal) -> impl PartialEq + std::fmt::Debug {
    let cells = (0..outer.size().rows).flat_map(|row| outer.cells(row));
    // A wide character's second half has no style of its own on a real terminal.
    let cells = Vec::from_iter(cells.filter(|cell| cell.width > 0));
    (outer.screen_text(), Some(outer.cursor()).filter(|it| it.visible), outer.modes(), cells)
}

async fn check(steps: Vec<Step>) {
    let (mux, size) = (Mux::new("/nonexistent/socket".into()), Size::new(60, 18));
    let mut client = start(&mux, size).await;
    let sessions: Vec<Arc<Session>> =
        client.attachment.sessions_by_tab().into_iter().map(|(_, session)| session).collect();
    for session in &sessions {
        wait_for_title(session, 0).await;
    }
    let (mut outer, mut now) = (Terminal::new(size, 0), Instant::now());
    settle(&mut client, &mut outer, &mut now);
    for (number, step) in (1..).zip(steps) {
        let mut touched = 0..sessions.len();
        match step {
            Step::Output(pane, text) => {
                sessions[pane].send(&Input::Text(text.into())).unwrap();
                touched = pane..pane + 1;
            }
            Step::Keys(keys) => {
                client.tokenizer.push(keys.as_bytes());
                client.handle_input();
                while let Some(running) = client.running.take() {
                    client.finish_command(running.await);
                    client.handle_input();
                }
            }
            Step::Resize(columns, rows) => {
                outer.resize(Size::new(columns, rows));
                client.resize(outer.size());
            }
        }
        for session in &sessions[touched] {
            session.send(&Input::Text(format!("\x1b]2;{number}\x07").into())).unwrap();
            wait_for_title(session, number).await;
        }
        settle(&mut client, &mut outer, &mut now);

        let (mut fresh, mut then) = (Terminal::new(outer.size(), 0), now - 2 * LONGEST_HOLD);
        let kept = std::mem::replace(&mut client.display, Display::new(outer.size()));
        client.is_stale = true;
        settle(&mut client, &mut fresh, &mut then);
        client.display = kept;
        assert!(
            look(&outer) == look(&fresh),
            "after step {number}:\n{}{:?}\nbut drawn afresh:\n{}{:?}",
            outer.screen_text(),
            outer.cursor(),
            fresh.screen_text(),
            fresh.cursor()
        );
    }
    mux.close();
}

#[tokio::test]
async fn an_update_is_held_until_it_ends_or_once_until_it_is_overdue() {
    let (mux, size) = (Mux::new("/nonexistent/socket".into()), Size::new(60, 18));
    let mut client = start(&mux, size).await;
    let session = client.attachment.focused_session().unwrap();
    let (mut outer, mut now) = (Terminal::new(size, 0), Instant::now());
    for (_, session) in client.attachment.sessions_by_tab() {
        wait_for_title(&session, 0).await;
    }
    settle(&mut client, &mut outer, &mut now);
    let steps = [
        ("<\x1b[?2026ha", FRAME, false),
        ("b\x1b[?2026l", FRAME, true),
        ("\x1b[?2026hc", FRAME, false),
        ("d", LONGEST_HOLD, true),
        ("e", FRAME, true),
    ];
    for (number, (output, pause, shows)) in (1..).zip(steps) {
        session.send(&Input::Text(format!("{output}\x1b]2;{number}\x07").into())).unwrap();
        wait_for_title(&session, number).await;
        now += pause;
        client.draw(now);
        outer.feed(&std::mem::take(&mut client.display.unsent));
        assert_eq!(outer.screen_text().contains(&"<abcde"[..=number]), shows, "{output:?}");
    }
    mux.close();
}

#[tokio::test]
async fn sixty_frames_a_second_are_all_drawn_though_one_comes_late() {
    let (mux, size) = (Mux::new("/nonexistent/socket".into()), Size::new(60, 18));
    let mut client = start(&mux, size).await;
    let session = client.attachment.focused_session().unwrap();
    let (mut outer, mut now) = (Terminal::new(size, 0), Instant::now());
    for (_, session) in client.attachment.sessions_by_tab() {
        wait_for_title(&session, 0).await;
    }
    settle(&mut client, &mut outer, &mut now);
    for (number, millis) in (1..).zip([17, 34, 50, 77, 84, 100, 117]) {
        session.send(&Input::Text(format!("\rframe {number}\x1b]2;{number}\x07").into())).unwrap();
        wait_for_title(&session, number).await;
        client.draw(now + Duration::from_millis(millis));
        outer.feed(&std::mem::take(&mut client.display.unsent));
        assert!(outer.screen_text().contains(&format!("frame {number}")), "{number}");
    }
    mux.close();
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases: ProptestConfig::default().cases / 10,
        max_shrink_iters: 200,
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn incremental_drawing_equals_a_full_redraw(steps in vec(step(), 1..40)) {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(check(steps));
    }
}
