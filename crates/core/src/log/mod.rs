//! Session logs.
//!
//! A session's own task masks and formats its output, so a flood slows itself and loses nothing.
//! Only finished bytes wait for the disk, in a bounded queue that a few shared threads write.

mod cast;
mod file;
mod pool;
mod retention;
mod sink;
mod text;

use std::sync::Arc;
use std::time::SystemTime;

use sessmux_inventory::{LogFormat, LogPlan};
use sessmux_secrets::{Mask, Masker};
use sessmux_vt::Size;

use cast::Cast;
pub use pool::finish_logs;
pub use sink::Logging;
pub(crate) use sink::{Listener, Sink};
use text::Text;

/// The log of one session. Dropping it hands the rest to the disk.
pub(crate) struct Log {
    plan: Arc<LogPlan>,
    label: String,
    masker: Masker,
    form: Form,
    size: Size,
    sink: Arc<Sink>,
    /// When the date in its name is over.
    midnight: Option<SystemTime>,
}

enum Form {
    Text(Box<Text>),
    Raw,
    Cast(Cast),
}

impl Log {
    pub(crate) fn start(
        plan: LogPlan,
        label: &str,
        size: Size,
        mask: &Mask,
        listener: Listener,
    ) -> Self {
        let (plan, now) = (Arc::new(plan), SystemTime::now());
        let (form, head) = match plan.format {
            LogFormat::Text => (
                Form::Text(Text::new(&plan, size, mask).into()),
                text::mark(label, "begins", &plan.zone, now),
            ),
            LogFormat::Cast => (Form::Cast(Cast::default()), cast::header(label, size, now)),
            _ => (Form::Raw, Vec::new()),
        };
        Self {
            midnight: midnight(&plan, now),
            sink: Sink::open(plan.clone(), now, head, listener),
            masker: mask.terminal_stream(),
            label: label.into(),
            plan,
            form,
            size,
        }
    }

    pub(crate) fn sink(&self) -> &Arc<Sink> {
        &self.sink
    }

    /// Takes the session's output.
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        crate::panics::trip("log", bytes);
        let masked = self.masker.push(bytes);
        self.put(masked);
    }

    /// Takes what the screen shows and the session did not give, which a raw log leaves out.
    pub(crate) fn remark(&mut self, bytes: &[u8]) {
        if !matches!(self.form, Form::Raw) {
            self.write(bytes);
        }
    }

    pub(crate) fn resize(&mut self, size: Size) {
        if std::mem::replace(&mut self.size, size) == size {
            return;
        }
        match &mut self.form {
            Form::Text(text) => text.resize(size),
            Form::Raw => {}
            Form::Cast(cast) => self.sink.push(&cast.resize(size, self.sink.age())),
        }
    }

    /// Writes what was held back for more output, as none will come from this connection.
    pub(crate) fn end_stream(&mut self) {
        let held = self.masker.finish();
        self.put(held);
        match &mut self.form {
            Form::Text(text) => self.sink.push(&text.finish()),
            Form::Raw => {}
            Form::Cast(cast) => self.sink.push(&cast.finish(self.sink.age())),
        }
    }

    /// Has a player of a cast do what the screen did when a connection was over.
    pub(crate) fn tidy(&mut self, was_full_screen: bool, was_mid_line: bool) {
        if matches!(self.form, Form::Cast(_)) && (was_full_screen || was_mid_line) {
            let leave = if was_full_screen { "\x1b[?1049l" } else { "" };
            self.put(format!("{leave}\x1b[m\r\n").into());
        }
    }

    fn put(&mut self, masked: Vec<u8>) {
        if self.midnight.is_some_and(|midnight| SystemTime::now() >= midnight) {
            self.turn_page();
        }
        self.sink.push(&match &mut self.form {
            Form::Text(text) => text.convert(&masked),
            Form::Raw => masked,
            Form::Cast(cast) => cast.output(&masked, self.sink.age()),
        });
    }

    /// Goes on in the file of the new day.
    fn turn_page(&mut self) {
        let now = SystemTime::now();
        let head = self.mark("goes on", now);
        self.midnight = midnight(&self.plan, now);
        let next = Sink::open(self.plan.clone(), now, head, self.sink.listener());
        std::mem::replace(&mut self.sink, next).close(&[]);
    }

    fn mark(&self, event: &str, now: SystemTime) -> Vec<u8> {
        match self.form {
            Form::Text(_) => text::mark(&self.label, event, &self.plan.zone, now),
            _ => Vec::new(),
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.midnight = None;
        self.end_stream();
        self.sink.close(&self.mark("ends", SystemTime::now()));
    }
}

/// A cast is one recording, however long.
fn midnight(plan: &LogPlan, now: SystemTime) -> Option<SystemTime> {
    plan.zone.next_day(now).filter(|_| plan.name.has_date() && plan.format != LogFormat::Cast)
}

#[test]
fn a_dated_log_goes_on_in_a_new_file_at_midnight_with_its_line_whole() {
    let folder = tempfile::tempdir().unwrap();
    let name = format!("{}/{{date}}.log", folder.path().display());
    let plan = sessmux_inventory::Config::default().log(None, "sh", Some(&name), None).unwrap();
    let mut log = Log::start(plan, "sh", Size::new(80, 24), &Mask::default(), Arc::new(|_| ()));
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    log.write(b"one\r\ntw");
    let first = log.sink.clone();
    runtime.block_on(first.tried());
    // As if the file were of yesterday.
    std::fs::rename(first.status().path, folder.path().join("old")).unwrap();
    log.midnight = Some(SystemTime::now());
    log.write(b"o\r\n");
    let second = log.sink.clone();
    drop(log);
    runtime.block_on(async { tokio::join!(first.finished(), second.finished()) });
    let read = |path| std::fs::read_to_string(path).unwrap();
    assert!(read(folder.path().join("old")).ends_with("]\none\n"));
    assert_eq!(read(second.status().path).lines().nth(1), Some("two"));
}
