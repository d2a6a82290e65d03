//! A loopback forwarder that can pause or cut.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

/// Forwards a free loopback port to another. Dropping it cuts every connection.
pub struct Relay {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    paused: bool,
    stopped: bool,
    accepted: usize,
    ended: usize,
    streams: Vec<Arc<TcpStream>>,
}

impl Relay {
    /// Starts forwarding to `target`, a loopback port.
    pub fn to(target: u16) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a port is free");
        let port = listener.local_addr().expect("it is bound").port();
        let shared = Arc::<Shared>::default();
        let accepting = shared.clone();
        thread::spawn(move || accept(&listener, target, &accepting));
        Self { port, shared }
    }

    /// The port to connect to.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Holds all traffic back and closes nothing, like a dead network.
    pub fn pause(&self) {
        self.shared.update(|state| state.paused = true);
    }

    /// Lets traffic through again, that which was held back first.
    pub fn resume(&self) {
        self.shared.update(|state| state.paused = false);
    }

    /// Closes the present connections. New ones are still accepted.
    pub fn cut(&self) {
        self.shared.update(|state| {
            for stream in state.streams.drain(..) {
                let _ = stream.shutdown(Shutdown::Both);
            }
        });
    }

    /// How many connections it has accepted so far.
    pub fn connections(&self) -> usize {
        self.shared.update(|state| state.accepted)
    }

    /// How many of those have ended on the target's side.
    pub fn ended(&self) -> usize {
        self.shared.update(|state| state.ended)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.shared.update(|state| state.stopped = true);
        self.cut();
        self.resume();
        // Wakes the accepting thread.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl Shared {
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.lock().unwrap());
        self.changed.notify_all();
        result
    }
}

fn accept(listener: &TcpListener, target: u16, shared: &Arc<Shared>) {
    for near in listener.incoming().flatten() {
        let mut state = shared.state.lock().unwrap();
        if state.stopped {
            return;
        }
        state.accepted += 1;
        let Ok(far) = TcpStream::connect((Ipv4Addr::LOCALHOST, target)) else { continue };
        let (near, far) = (Arc::new(near), Arc::new(far));
        for (from, to, back) in [(near.clone(), far.clone(), false), (far, near, true)] {
            state.streams.push(from.clone());
            let shared = shared.clone();
            thread::spawn(move || {
                forward(&from, &to, &shared);
                shared.update(|state| state.ended += usize::from(back));
            });
        }
    }
}

fn forward(mut from: &TcpStream, mut to: &TcpStream, shared: &Shared) {
    let _ = to.set_nodelay(true);
    let mut buffer = vec![0; 64 * 1024];
    loop {
        let count = from.read(&mut buffer).unwrap_or(0);
        let state = shared.state.lock().unwrap();
        drop(shared.changed.wait_while(state, |state| state.paused));
        if count == 0 || to.write_all(&buffer[..count]).is_err() {
            let _ = to.shutdown(Shutdown::Write);
            return;
        }
    }
}
