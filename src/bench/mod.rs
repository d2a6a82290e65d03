//! `sessmux bench`: measuring the path to a host.

mod advice;
mod built_in;
mod cipher_names;
mod ciphers;
mod design;
mod echo;
mod factorial;
mod findings;
mod lab;
mod latency;
mod mover;
mod openssh;
mod page;
mod pipe;
mod scale;
mod sizing;
mod stats;
mod usage;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use rustix::process::Signal;
use sessmux_core::{Caller, Error};
use sessmux_inventory::Host;

use self::built_in::BuiltIn;
pub(crate) use self::built_in::serve;
use self::findings::Findings;
use self::lab::Lab;
pub(crate) use self::lab::Limits;
use self::openssh::OpenSsh;
pub(crate) use self::sizing::BLOCK;
use crate::signals::Endings;
use crate::{headless, report};

const MIB: f64 = (1 << 20) as f64;

pub(crate) enum Study {
    Ciphers { ciphers: Vec<String>, compare_openssh: bool },
    Latency { samples: u32 },
    Factorial { ciphers: Vec<String>, via: Option<Arc<Host>>, seed: u32 },
    Scale { sessions: u32 },
}

impl Study {
    /// Refuses what no host could do, before any is dialled.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self {
            Self::Ciphers { ciphers, .. } => cipher_names::refuse_retired(ciphers),
            Self::Factorial { ciphers, .. } if ![0, 2].contains(&ciphers.len()) => {
                Err(Error::Usage(
                    "--ciphers takes two names here, such as aes128-gcm,aes128-ctr".into(),
                ))
            }
            Self::Factorial { ciphers, .. } => cipher_names::refuse_retired(ciphers),
            Self::Latency { .. } | Self::Scale { .. } => Ok(()),
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Ciphers { .. } => "ciphers",
            Self::Latency { .. } => "latency",
            Self::Factorial { .. } => "factorial",
            Self::Scale { .. } => "scale",
        }
    }

    async fn run(self, lab: Arc<Lab>, openssh: Option<OpenSsh>) -> Result<Findings> {
        let usual = lab.enter().await?;
        match self {
            Self::Ciphers { ciphers, .. } => ciphers::run(&lab, &usual, &ciphers, openssh).await,
            Self::Latency { samples } => latency::run(&lab, &usual, samples as usize).await,
            Self::Factorial { ciphers, via, seed } => {
                factorial::run(&lab, &usual, &ciphers, via, seed).await
            }
            Self::Scale { sessions } => scale::run(&lab, &usual, sessions).await,
        }
    }
}

/// With no host, it measures the built-in server.
pub(crate) fn run(
    caller: &Caller,
    host: Option<Host>,
    study: Study,
    limits: Limits,
    json: bool,
) -> Result<ExitCode> {
    let (host, built_in, environment) = match host {
        Some(host) => (host, None, caller.environment().clone()),
        None => {
            let environment = headless::environment_for_programs(caller);
            let (server, host) = BuiltIn::start(&environment)?;
            (host, Some(server), environment)
        }
    };
    let is_built_in = built_in.is_some();
    let openssh = match study {
        Study::Ciphers { compare_openssh: true, .. } if is_built_in => {
            Some(OpenSsh::built_in(&host))
        }
        Study::Ciphers { compare_openssh: true, .. } => Some(OpenSsh::to(&host, caller)?),
        _ => None,
    };
    let name = study.name();
    let outcome = headless::run(async {
        // Before the first program starts, and so that none is missed later.
        let mut signals = Endings::new(&[Signal::INT, Signal::TERM]);
        let lab = Arc::new(Lab::new(host, is_built_in, limits, &environment));
        // On a worker, as a session is. From this thread, each echo would take two more wake-ups.
        let mut task = tokio::spawn(study.run(lab.clone(), openssh));
        let outcome = tokio::select! {
            biased;
            status = signals.next() => Err(status),
            status = headless::interrupted() => Err(status),
            findings = &mut task => Ok(findings),
        };
        lab.close().await;
        task.abort();
        Ok(match outcome {
            Ok(findings) if json => Ok(findings??.json(name, &lab)),
            Ok(findings) => Ok(findings??.text(&lab)),
            Err(status) => Err(status),
        })
    })?;
    match outcome {
        Ok(text) => report::result(&text).map(|()| ExitCode::SUCCESS),
        Err(status) => {
            report::note("sessmux: interrupted, so there are no results");
            Ok(status)
        }
    }
}
