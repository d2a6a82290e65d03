//! Starts a program as a session, and counts its output through a subscription.
//!
//!     cargo run --example subscribe -- seq 100000

use sessmux_core::{Line, OutputError};
use sessmux_inventory::Config;
use sessmux_secrets::Environment;
use sessmux_transport::{Connector, Program};
use sessmux_vt::Size;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    println!("{}", watch(std::env::args().skip(1).collect()).await?);
    Ok(())
}

async fn watch(argv: Vec<String>) -> anyhow::Result<String> {
    let (program, size) = (Program::command(argv), Size::new(80, 24));
    let link = sessmux_transport::spawn(&program, size, &Environment::current()).await?;
    let config = Config::default().into();
    let (line, carry) = Line::without_pane(link, size, "program", None, Connector::new(), config);

    // Made before the session runs, a subscription gets every byte from the first.
    let mut output = line.subscribe();
    let session = tokio::spawn(carry);
    let mut lines = 0;
    loop {
        match output.next().await {
            Ok(bytes) => lines += bytes.iter().filter(|byte| **byte == b'\n').count(),
            Err(OutputError::Closed) => break,
            Err(lost) => return Err(lost.into()),
        }
    }
    Ok(format!("{lines} lines, then it {}", session.await?))
}

#[tokio::test]
async fn every_line_is_counted() {
    let report = watch(vec!["seq".into(), "100000".into()]).await.unwrap();
    assert_eq!(report, "100000 lines, then it exited with status 0");
}
