//! Sending each pane the stored password of its own host.

use std::sync::Arc;

use futures_util::future::join_all;
use sessmux_core::{Errand, Error, Line, is_password_prompt};
use sessmux_inventory::Config;

use crate::Context;
use crate::keys::Keys;
use crate::steps::stored_password;
use crate::summary::summary;

pub(crate) async fn send(
    lines: Vec<Line>,
    force: bool,
    config: Arc<Config>,
) -> Result<String, Error> {
    let sends = lines.iter().map(|line| async {
        (line.session().label().to_owned(), send_one(line, force, config.clone()).await)
    });
    summary(join_all(sends).await)
}

async fn send_one(line: &Line, force: bool, config: Arc<Config>) -> Result<String, String> {
    let source = stored_password(line.host())?;
    let check = || match force || is_password_prompt(&line.session().cursor_line()) {
        true => Ok(()),
        false => Err(
            "no password prompt shows, so none was sent; `send-password --force` sends it anyway",
        ),
    };
    check()?;
    let driver = line.drive(Errand::Macro, "the password")?;
    let keys = Keys::new(line.clone(), Context::of_pane(line, config), Some(driver));
    let _interview = line.session().interview();
    let secret = keys
        .unless_stopped(keys.context.secret(source, "Password:"))
        .await
        .ok_or("cancelled")??;
    // The prompt may have timed out while the vault was being unlocked.
    check()?;
    keys.send_secret(&secret, "\r").map(|()| String::new())
}
