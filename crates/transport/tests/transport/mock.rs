//! An SSH server on loopback that asks scripted questions and never lets anybody in.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use russh::MethodKind;
use russh::keys::{Algorithm, PrivateKey};
use russh::server::{Auth, Config, Handler, Response, run_stream};
use tokio::net::TcpListener;

/// It serves one connection, as a task of the test's runtime.
#[derive(Clone)]
pub(crate) struct Mock {
    pub(crate) port: u16,
    pub(crate) answers: Arc<Mutex<Vec<String>>>,
    text: &'static str,
    prompts: &'static [&'static str],
    asked: usize,
}

impl Mock {
    /// `text` is both the banner and the instructions.
    pub(crate) async fn start(text: &'static str, prompts: &'static [&'static str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let mock = Self { port, answers: Arc::default(), text, prompts, asked: 0 };
        let mut config = Config::default();
        config.keys = vec![PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).unwrap()];
        config.methods = [MethodKind::KeyboardInteractive][..].into();
        config.auth_rejection_time = Duration::ZERO;
        let handler = mock.clone();
        tokio::spawn(async move {
            run_stream(Arc::new(config), listener.accept().await?.0, handler).await?.await
        });
        mock
    }
}

impl Handler for Mock {
    type Error = russh::Error;

    async fn authentication_banner(&mut self) -> Result<Option<String>, Self::Error> {
        Ok(Some(self.text.into()))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        _: &str,
        _: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        let answers = response.into_iter().flatten();
        self.answers.lock().extend(answers.map(|answer| String::from_utf8_lossy(&answer).into()));
        let Some(&prompt) = self.prompts.get(self.asked) else {
            let methods = [MethodKind::PublicKey][..].into();
            return Ok(Auth::Reject {
                proceed_with_methods: Some(methods),
                partial_success: false,
            });
        };
        self.asked += 1;
        let prompts = Cow::Owned(vec![(prompt.into(), false)]);
        Ok(Auth::Partial { name: "".into(), instructions: self.text.into(), prompts })
    }
}
