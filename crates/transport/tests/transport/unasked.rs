//! A server that opens channels which nobody asked for.

use std::sync::Arc;

use russh::keys::{Algorithm, PrivateKey};
use russh::server::{Auth, Config, Handler, Session, run_stream};
use sessmux_transport::{Dialogue, Traffic};
use tokio::net::TcpListener;

use crate::session::soon;
use crate::user::User;

struct Obliging;

impl Handler for Obliging {
    type Error = russh::Error;

    async fn auth_none(&mut self, _: &str) -> Result<Auth, Self::Error> {
        Ok(Auth::Accept)
    }

    async fn tcpip_forward(
        &mut self,
        _: &str,
        _: &mut u32,
        _: &mut Session,
    ) -> Result<bool, Self::Error> {
        Ok(true)
    }
}

#[tokio::test]
async fn only_the_channels_of_a_held_forward_are_accepted() {
    let mut user = User::new();
    let agent = sessmux_harness::Agent::start();
    user.environment.set("SSH_AUTH_SOCK", agent.socket());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let key = PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).unwrap();
    let known = format!("[127.0.0.1]:{port} {}\n", key.public_key().to_openssh().unwrap());
    user.home.write(".ssh/known_hosts", known);
    let mut config = Config::default();
    config.keys = vec![key];
    let (host, nobody) = (user.stranger(port), Dialogue::unattended());
    let serve = async { run_stream(Arc::new(config), listener.accept().await?.0, Obliging).await };
    let connect = user.connector.connect(&host, Traffic::Bulk, &user.environment, &nobody);
    let (server, remote) = soon(async { tokio::join!(serve, connect) }).await;
    let (server, remote) = (server.unwrap().handle(), remote.unwrap());
    let opens = async |port| {
        soon(server.channel_open_forwarded_tcpip("localhost", port, "127.0.0.1", 1)).await.is_ok()
    };

    assert!(!opens(7000).await);
    let forward = format!("R 7000:127.0.0.1:{port}").parse().unwrap();
    let tunnel = soon(remote.forward(&forward)).await.unwrap();
    assert!(opens(7000).await);
    assert!(!opens(7001).await);
    assert!(soon(server.channel_open_agent()).await.is_err());
    assert!(soon(server.channel_open_session()).await.is_err());
    let socket = agent.socket().display().to_string();
    assert!(soon(server.channel_open_forwarded_streamlocal(socket)).await.is_err());
    soon(tunnel.close()).await;
    assert!(!opens(7000).await);
}
