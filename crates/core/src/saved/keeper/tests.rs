use std::time::Duration;

use sessmux_vt::Size;
use tokio::time::timeout;

use crate::command::tests::command;
use crate::{Caller, Input, Mark, Mux};

async fn was_woken(mux: &Mux) -> bool {
    let changes = mux.lock().changes.clone();
    timeout(Duration::ZERO, changes.wake.notified()).await.is_ok()
}

async fn until(is_done: impl Fn() -> bool) {
    let waiting = async {
        while !is_done() {
            tokio::task::yield_now().await;
        }
    };
    timeout(Duration::from_secs(30), waiting).await.unwrap();
}

#[tokio::test]
async fn typing_output_and_views_do_not_wake_the_keeper() {
    let mux = Mux::new("/nonexistent/socket".into());
    let caller = Caller::new(Default::default(), None).with_terminal(Size::new(80, 24));
    let client = mux.run(command("new -- /bin/cat"), &caller).await.unwrap().attachment.unwrap();
    for line in ["split --right -- /bin/cat", "broadcast on", "tab -d -- /bin/cat"] {
        client.run(command(line)).await.unwrap();
    }
    let sessions = Vec::from_iter(mux.lock().panes.values().map(|pane| pane.session.clone()));
    for session in &sessions {
        session.settled().await;
    }
    assert!(was_woken(&mux).await);

    assert!(client.type_input(&Input::Text("seen\r".into())).is_empty());
    sessions[2].send(&Input::Text("seen\x07\r".into())).unwrap();
    until(|| sessions.iter().all(|it| it.terminal().screen_text().matches("seen").count() == 2))
        .await;
    until(|| client.view().unwrap().tabs[1].mark == Some(Mark::Bell)).await;
    assert!(!was_woken(&mux).await);

    client.run(command("zoom")).await.unwrap();
    assert!(was_woken(&mux).await);
    mux.close();
}
