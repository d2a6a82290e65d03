use clap::{FromArgMatches, Subcommand};

use super::focus::Step;
use crate::{Caller, Command, Error, Mux, PaneId};

pub(crate) fn command(line: &str) -> Command {
    let parser = Command::augment_subcommands(clap::Command::new("sessmux").no_binary_name(true));
    Command::from_arg_matches(&parser.get_matches_from(line.split(' '))).unwrap()
}

async fn run(mux: &Mux, line: &str) -> Result<(), Error> {
    mux.run(command(line), &Caller::new(Default::default(), None)).await.map(drop)
}

async fn with_one_pane() -> Mux {
    let mux = Mux::new("/nonexistent/socket".into());
    run(&mux, "new -d -- /bin/cat").await.unwrap();
    mux
}

#[tokio::test]
async fn a_fold_that_is_refused_changes_nothing() {
    let mux = with_one_pane().await;
    let refusal = run(&mux, "fold --mask x").await.unwrap_err();
    assert!(refusal.to_string().contains("nothing to fold"), "{refusal}");
    assert_eq!(mux.lock().tab_of(PaneId(0)).wants_fold, None);
    assert!(mux.lock().tab_of(PaneId(0)).masks.is_empty());
    mux.close();
}

#[tokio::test]
async fn stale_groups_never_lead_the_focus_to_a_pane_of_another_tab() {
    let (mux, stays) = (with_one_pane().await, PaneId(0));
    run(&mux, "split --right -d -- /bin/cat").await.unwrap();
    let (workspace, tab) = mux.lock().panes.get(&stays).map(|it| (it.workspace, it.tab)).unwrap();
    let groups = mux.groups(workspace, tab).await.unwrap();
    let reached = || [Step::Right, Step::Next].map(|step| step.among(&groups, stays, &mux.lock()));
    assert!(reached().contains(&Some(PaneId(1))));
    run(&mux, "move -t %1 -d").await.unwrap();
    assert!(!reached().contains(&Some(PaneId(1))));
    mux.close();
}
