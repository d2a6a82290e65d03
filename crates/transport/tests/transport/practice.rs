//! The built-in practice hosts.

use sessmux_inventory::Host;
use sessmux_transport::{Connector, Ending};

use crate::session::Session;
use crate::user::User;

#[tokio::test]
async fn each_host_has_its_own_prompt_and_leaves_no_trace() {
    let mut user = User { connector: Connector::practice(), ..User::new() };
    let rc = user.home.write(".bashrc", "PS1=mine; touch ran");
    for variable in ["ENV", "BASH_ENV"] {
        user.environment.set(variable, &rc);
    }
    user.environment.set("PROMPT_COMMAND", "PS1=mine");
    for name in ["web1", r"$(touch ran)\u"] {
        let mut session =
            Session::new(user.open_unattended(&Host::new(name)).await.result.unwrap());
        session.expect(&format!("{name}$ ")).await;
        session.send("printf '<%s>' \"$SESSMUX_HOST\"; exit\n").await;
        session.expect(&format!("<{name}>")).await;
        assert_eq!(session.finish().await.1, Ending::Exited(0));
    }
    assert_eq!(std::fs::read_dir(user.home.path()).unwrap().count(), 1);
}
