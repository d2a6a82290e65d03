//! Somebody who works in one cluster, and mistreats it.

use std::ops::Range;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use sessmux_harness::{Relay, TermMode, Terminal};

use crate::host::{Host, Kind};
use crate::lab::Lab;
use crate::sink::Tamper;

const PAUSE: Duration = Duration::from_millis(250);
const LETTERS: [char; 16] =
    ['a', 'e', 'k', 'r', 's', 'x', 'Q', 'Z', '0', '7', ' ', '-', '~', 'é', '服', '😀'];

type Action<'a> = fn(&mut Operator<'a>) -> Result<()>;

pub(crate) struct Operator<'a> {
    lab: &'a Lab,
    workspace: String,
    hosts: Vec<Host>,
    relay: Relay,
    terminal: Option<Terminal>,
    random: StdRng,
    lines: usize,
}

impl<'a> Operator<'a> {
    /// Each with its weight.
    const ACTIONS: [(&'static str, u32, Action<'a>); 11] = [
        ("keys for one pane", 12, Self::type_alone),
        ("broadcast keys", 12, Self::type_broadcast),
        ("terminal pastes", 6, Self::paste_on_terminal),
        ("send", 10, Self::send),
        ("paste", 4, Self::paste_file),
        ("resizes", 8, Self::resize),
        ("detaches", 5, Self::detach),
        ("killed clients", 3, Self::kill_client),
        ("killed far ends", 8, Self::kill_far_end),
        ("cut relays", 2, Self::cut_relay),
        ("closed and opened panes", 6, Self::reopen),
    ];

    /// Opens a cluster of the hosts with these numbers.
    pub(crate) fn open(
        lab: &'a Lab,
        index: usize,
        numbers: Range<usize>,
        seed: u32,
    ) -> Result<Self> {
        let relay = Relay::to(lab.sshd.port());
        lab.append(".ssh/known_hosts", &lab.sshd.known_hosts_line_at(relay.port()));
        let hosts = numbers.map(|it| Host::new(lab, it, relay.port())).collect::<Result<_>>()?;
        let random = StdRng::seed_from_u64(u64::from(seed) << 32 | index as u64);
        let workspace = format!("soak{index}");
        let mut own = Self { lab, workspace, hosts, relay, terminal: None, random, lines: 0 };
        let all = own.all();
        own.run(&["cluster", "-d", "-s", &own.workspace], &all)?;
        own.welcome(&all)?;
        Ok(own)
    }

    /// Starts a flood, does one thing beside it, and waits until its input has arrived.
    pub(crate) fn act(&mut self) -> Result<()> {
        let flooded = self.any();
        self.flood(flooded);
        let (name, _, action) = *Self::ACTIONS.choose_weighted(&mut self.random, |it| it.1)?;
        action(self).and_then(|()| self.settle()).context(name)?;
        self.lab.tally.add(name, 1);
        if self.lab.tamper == Some(Tamper::Leak) && self.random.random_ratio(1, 10) {
            self.lab.run(&["new", "-d", "--", "cat"])?;
        }
        std::thread::sleep(PAUSE);
        Ok(())
    }

    /// Sends every host a last line, which nothing that is late or stray can come after.
    pub(crate) fn finish(&mut self) -> Result<()> {
        self.detach()?;
        self.all().into_iter().try_for_each(|host| self.send_line(host))?;
        self.settle()
    }

    /// A serial line does not notice that its pane has gone.
    pub(crate) fn see_all_end(&self) -> Result<()> {
        let mut hosts = self.hosts.iter().filter(|host| host.kind != Kind::Serial);
        hosts.try_for_each(|host| host.sink().see_end().map(drop).context(host.name.clone()))
    }

    fn type_alone(&mut self) -> Result<()> {
        let host = self.any();
        self.aim_at(host)?;
        self.type_for(&[host])
    }

    fn type_broadcast(&mut self) -> Result<()> {
        let members = self.choose_members()?;
        self.type_for(&members)
    }

    /// Types a few keys at a time, and splits characters as a slow line would.
    fn type_for(&mut self, hosts: &[usize]) -> Result<()> {
        let text = self.text(2, 30);
        self.expect(hosts, &text);
        let burst = self.random.random_range(1..8);
        for keys in text.as_bytes().chunks(burst) {
            self.terminal().send(keys);
            std::thread::yield_now();
        }
        self.resize_at_times()
    }

    fn paste_on_terminal(&mut self) -> Result<()> {
        let members = self.choose_members()?;
        let count = self.random.random_range(1..100);
        let text = self.text(count, 100);
        self.expect(&members, &format!("{text}\r"));
        self.terminal().send(format!("\x1b[200~{text}\x1b[201~\r"));
        self.resize_at_times()
    }

    fn send(&mut self) -> Result<()> {
        let count = self.random.random_range(1..20);
        let text = self.text(count, 100);
        self.command_some("send", &text, &text)
    }

    fn paste_file(&mut self) -> Result<()> {
        let (text, file) = (self.text(10, 60), format!("{}.txt", self.workspace));
        self.lab.home.write(&file, text.replace('\r', "\n"));
        self.command_some("paste", &file, &text)
    }

    /// Runs a command that sends `text` to one host, or to the members.
    fn command_some(&mut self, command: &str, operand: &str, text: &str) -> Result<()> {
        let (hosts, broadcast) = match self.random.random_bool(0.3) {
            true => (self.choose_members()?, &["--broadcast"][..]),
            false => (vec![self.any()], &[][..]),
        };
        self.expect(&hosts, text);
        let is_astray = self.lab.tamper == Some(Tamper::Misdeliver);
        let target = &self.hosts[(hosts[0] + usize::from(is_astray)) % self.hosts.len()].name;
        self.run(&[&[command, "-t", target, operand], broadcast].concat(), &[])
    }

    fn resize(&mut self) -> Result<()> {
        let (columns, rows) = self.size();
        self.terminal().resize(columns, rows);
        Ok(())
    }

    /// While input is on its way.
    fn resize_at_times(&mut self) -> Result<()> {
        if self.random.random_ratio(1, 10) { self.resize() } else { Ok(()) }
    }

    /// Once this returns, the server has handled every key that was typed.
    fn detach(&mut self) -> Result<()> {
        self.terminal().send("\x02d");
        let mut terminal = self.terminal.take().context("it is attached")?;
        ensure!(terminal.wait_exit() == 0, "the client failed:\n{}", terminal.screen());
        ensure!(terminal.modes() == TermMode::default(), "the terminal was not restored");
        Ok(())
    }

    fn kill_client(&mut self) -> Result<()> {
        self.terminal();
        self.terminal = None;
        Ok(())
    }

    fn kill_far_end(&mut self) -> Result<()> {
        let host = self.any();
        self.hosts[host].stall()?;
        let doomed = self.send_doomed(host)?;
        self.hosts[host].kill()?;
        let is_port = self.hosts[host].kind == Kind::Serial;
        self.type_while_down(&[host], if is_port { "connecting" } else { "ended" })?;
        match is_port {
            true => self.hosts[host].plug_in(),
            false => self.run(&["reconnect", "-t"], &[host])?,
        }
        self.welcome(&[host])?;
        if self.lab.tamper == Some(Tamper::Replay) {
            self.run(&["send", &doomed, "-t"], &[host])?;
        }
        Ok(())
    }

    /// The relay holds input back until the cut, and new logins until keys have been typed.
    fn cut_relay(&mut self) -> Result<()> {
        let mut hosts = self.all();
        hosts.retain(|host| self.hosts[*host].kind == Kind::Relayed);
        self.relay.pause();
        self.send_doomed(hosts[0])?;
        self.relay.cut();
        self.type_while_down(&hosts, "connecting")?;
        self.relay.resume();
        self.welcome(&hosts)
    }

    fn reopen(&mut self) -> Result<()> {
        let host = self.any();
        self.run(&["remove", "-t", &self.workspace], &[host])?;
        if self.hosts[host].kind == Kind::Serial {
            self.hosts[host].kill()?;
            self.hosts[host].plug_in();
        }
        self.hosts[host].sink().see_end().with_context(|| self.hosts[host].name.clone())?;
        self.run(&["add", "-t", &self.workspace], &[host])?;
        self.welcome(&[host])
    }

    /// Sends more than a pty holds to a connection that is about to break.
    fn send_doomed(&mut self, host: usize) -> Result<String> {
        let text = self.text(300, 100);
        self.hosts[host].sink().expect(&text);
        self.run(&["send", &text, "-t"], &[host]).map(|()| text)
    }

    /// Types a line into a pane whose connection has broken. No sink expects it.
    fn type_while_down(&mut self, hosts: &[usize], state: &str) -> Result<()> {
        for host in hosts.iter().map(|host| &self.hosts[*host]) {
            let caught = host.sink().see_end().with_context(|| self.lab.describe(&host.name))?;
            self.lab.tally.add("bytes caught in a cut, never replayed", caught);
        }
        self.lab.wait_for_state(&self.names(hosts), state)?;
        self.aim_at(hosts[0])?;
        let text = self.text(1, 30);
        self.terminal().send(text);
        self.detach()
    }

    /// Sees new connections up, and sends each a line, which anything replayed would precede.
    fn welcome(&mut self, hosts: &[usize]) -> Result<()> {
        for &index in hosts {
            let host = &mut self.hosts[index];
            host.accept(self.lab).with_context(|| self.lab.describe(&host.name))?;
        }
        self.lab.wait_for_state(&self.names(hosts), "live")?;
        self.lab.tally.add("connections", hosts.len());
        for &host in hosts {
            self.send_line(host)?;
            self.flood(host);
        }
        self.settle()
    }

    fn send_line(&mut self, host: usize) -> Result<()> {
        let line = self.text(1, 10);
        self.expect(&[host], &line);
        self.run(&["send", &line, "-t"], &[host])
    }

    fn flood(&mut self, host: usize) {
        let text = self.lab.floods.choose(&mut self.random).expect("there are some");
        if self.hosts[host].sink().flood(text) {
            self.lab.tally.add("bytes of flood", text.len());
        }
    }

    fn aim_at(&self, host: usize) -> Result<()> {
        self.run(&["broadcast", "off", "-t", &self.workspace], &[])?;
        self.run(&["focus", "-t"], &[host])
    }

    /// Broadcasts to all hosts, or to about half of them.
    fn choose_members(&mut self) -> Result<Vec<usize>> {
        let (mut members, one) = (self.all(), self.any());
        if self.random.random_bool(0.5) {
            members.retain(|host| *host == one || self.random.random_bool(0.5));
        }
        self.run(&["broadcast", "on", "-t", &self.workspace], &[])?;
        self.run(&["member", "-t", &self.workspace, "only"], &members)?;
        Ok(members)
    }

    fn expect(&self, hosts: &[usize], text: &str) {
        hosts.iter().for_each(|host| self.hosts[*host].sink().expect(text));
        self.lab.tally.add("bytes of input that had to arrive", hosts.len() * text.len());
    }

    /// Also fails for a host that has got what was meant for no host, or for another.
    fn settle(&self) -> Result<()> {
        self.hosts.iter().try_for_each(|host| host.sink().check().context(host.name.clone()))?;
        let settle = |host: &Host| host.sink().settle().with_context(|| self.describe(host));
        self.hosts.iter().try_for_each(settle)
    }

    fn describe(&self, host: &Host) -> String {
        let screen = self.terminal.as_ref().map(Terminal::screen).unwrap_or_default();
        let status = screen.lines().last().unwrap_or_default();
        format!("{}, under the status {status:?}", self.lab.describe(&host.name))
    }

    /// Attaches, unless it is attached.
    fn terminal(&mut self) -> &Terminal {
        let (columns, rows) = self.size();
        self.terminal.get_or_insert_with(|| {
            let terminal = self.lab.terminal(&self.workspace, columns, rows);
            terminal.wait_for(&self.workspace);
            self.lab.tally.add("attaches", 1);
            terminal
        })
    }

    fn size(&mut self) -> (u16, u16) {
        (self.random.random_range(80..=240), self.random.random_range(24..=70))
    }

    /// Lines that occur nowhere else in the soak, each with its Enter.
    fn text(&mut self, count: usize, letters: usize) -> String {
        let mut text = String::new();
        for _ in 0..count {
            self.lines += 1;
            text += &format!("{}.{} ", self.workspace, self.lines);
            text.extend((0..letters).filter_map(|_| LETTERS.choose(&mut self.random)));
            text += ".\r";
        }
        text
    }

    /// Runs a command that ends with the names of `hosts`.
    fn run(&self, words: &[&str], hosts: &[usize]) -> Result<()> {
        self.lab.run(&[words, &self.names(hosts)].concat()).map(drop)
    }

    fn names(&self, hosts: &[usize]) -> Vec<&str> {
        hosts.iter().map(|host| self.hosts[*host].name.as_str()).collect()
    }

    fn all(&self) -> Vec<usize> {
        (0..self.hosts.len()).collect()
    }

    fn any(&mut self) -> usize {
        self.random.random_range(0..self.hosts.len())
    }
}
