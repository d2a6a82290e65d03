//! The bounded queue between a session and the file of its log.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use sessmux_inventory::{LogFormat, LogPlan};
use tokio::sync::watch;

use super::file::LogFile;
use super::{cast, pool, retention};
use crate::panics::{BUG, caught};

/// How much may wait for one file, and for all of them.
const BACKLOG: usize = 8 << 20;
const ALL_BACKLOGS: usize = 128 << 20;
/// Each log may have this much waiting, however much the others have.
const OWN_BACKLOG: usize = 64 << 10;
/// How soon a file is tried again after an error, and a pipe after it was full.
const RETRY: Duration = Duration::from_secs(1);
const PIPE_RETRY: Duration = Duration::from_millis(10);
/// How long after its end a log still waits for a full pipe.
const LAST_WAIT: Duration = Duration::from_secs(1);
const TOO_SLOW: &str = "the disk is too slow";

static WAITING: AtomicUsize = AtomicUsize::new(0);

/// Hears that the status has changed, with a text if the user is to be told.
pub(crate) type Listener = Arc<dyn Fn(Option<String>) + Send + Sync>;

/// How a log is doing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Logging {
    /// Its file.
    pub path: PathBuf,
    /// Why that is not being written.
    pub trouble: Option<String>,
}

impl Logging {
    /// The trouble and the file, in a sentence.
    pub(crate) fn warning(&self) -> Option<String> {
        Some(format!("cannot write the log {}: {}", self.path.display(), self.trouble.as_ref()?))
    }
}

pub(crate) struct Sink {
    plan: Arc<LogPlan>,
    started: (SystemTime, Instant),
    /// What its file starts with.
    head: Vec<u8>,
    queue: Mutex<Queue>,
    /// Held for as long as the disk takes, so only by the pool.
    disk: Mutex<Disk>,
    stage: watch::Sender<Stage>,
    listener: Listener,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stage {
    New,
    Tried,
    Finished,
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    /// Those and the ones that the pool has taken but not written.
    waiting: usize,
    /// Nothing is taken until the queue is empty again, so that there is one gap.
    lost: Option<Loss>,
    path: PathBuf,
    error: Option<String>,
    is_told: bool,
    is_scheduled: bool,
    /// When it was closed, and its last words.
    closed: Option<(Instant, Vec<u8>)>,
}

struct Loss {
    bytes: usize,
    /// The age of the log when it began.
    time: Duration,
    cause: String,
}

#[derive(Default)]
struct Disk {
    file: Option<LogFile>,
    unwritten: Vec<u8>,
}

impl Sink {
    pub(super) fn open(
        plan: Arc<LogPlan>,
        now: SystemTime,
        head: Vec<u8>,
        listener: Listener,
    ) -> Arc<Self> {
        let mut queue =
            Queue { path: plan.name.at(now, 1), is_scheduled: true, ..Queue::default() };
        queue.add(&head);
        let (queue, disk, stage) = (queue.into(), Mutex::default(), watch::Sender::new(Stage::New));
        let started = (now, Instant::now());
        let sink = Arc::new(Self { plan, started, head, queue, disk, stage, listener });
        pool::opened();
        pool::schedule(sink.clone(), Duration::ZERO);
        sink
    }

    pub(super) fn age(&self) -> Duration {
        self.started.1.elapsed()
    }

    pub(super) fn listener(&self) -> Listener {
        self.listener.clone()
    }

    pub(crate) fn status(&self) -> Logging {
        self.queue.lock().status()
    }

    /// Waits for the first attempt to write the file.
    pub(crate) async fn tried(&self) {
        _ = self.stage.subscribe().wait_for(|stage| *stage >= Stage::Tried).await;
    }

    /// Waits until the file is closed.
    pub(crate) async fn finished(&self) {
        _ = self.stage.subscribe().wait_for(|stage| *stage == Stage::Finished).await;
    }

    /// Takes all of `bytes` or none, and never waits for the disk.
    pub(super) fn push(self: &Arc<Self>, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        let mut queue = self.queue.lock();
        let limit =
            if WAITING.load(Ordering::Relaxed) < ALL_BACKLOGS { BACKLOG } else { OWN_BACKLOG };
        if queue.lost.is_none() && queue.waiting < limit {
            queue.add(bytes);
        } else {
            let Queue { lost, error, .. } = &mut *queue;
            let cause = || error.as_deref().unwrap_or(TOO_SLOW).into();
            let loss =
                lost.get_or_insert_with(|| Loss { bytes: 0, time: self.age(), cause: cause() });
            loss.bytes += bytes.len();
        }
        self.wake(&mut queue);
    }

    /// Ends the log with `tail`, once all else is written.
    pub(super) fn close(self: &Arc<Self>, tail: &[u8]) {
        let mut queue = self.queue.lock();
        queue.closed = Some((Instant::now(), tail.into()));
        self.wake(&mut queue);
    }

    fn wake(self: &Arc<Self>, queue: &mut Queue) {
        if !std::mem::replace(&mut queue.is_scheduled, true) {
            pool::schedule(self.clone(), Duration::ZERO);
        }
    }

    /// Tells the listener if trouble has begun or ended. No lock may be held.
    pub(crate) fn tell(&self) {
        let mut queue = self.queue.lock();
        if queue.is_told == queue.trouble().is_some() {
            return;
        }
        queue.is_told ^= true;
        let warning = queue.status().warning();
        drop(queue);
        (self.listener)(warning);
    }

    /// Writes what is waiting, on a thread of the pool.
    pub(super) fn serve(self: Arc<Self>) {
        // The thread has other logs to write. This one is not scheduled again.
        if caught(|| self.clone().write_waiting()).is_none() {
            self.queue.lock().error = Some(BUG.into());
            self.stage.send_replace(Stage::Finished);
            self.tell();
        }
    }

    fn write_waiting(self: Arc<Self>) {
        let mut disk = self.disk.lock();
        if disk.unwritten.is_empty() {
            disk.unwritten = std::mem::take(&mut self.queue.lock().bytes);
        }
        if let Some(deleted) = disk.file.take_if(|file| file.is_deleted()) {
            self.start_over(&deleted, &mut disk.unwritten);
        }
        let taken = disk.unwritten.len();
        let result = self.write(&mut disk);
        let is_full_pipe = result.as_ref().is_err_and(|it| it.kind() == io::ErrorKind::WouldBlock);

        let mut queue = self.queue.lock();
        queue.remove(taken - disk.unwritten.len());
        if let Some(file) = disk.file.as_ref().filter(|file| file.path != queue.path) {
            queue.path.clone_from(&file.path);
        }
        queue.error = result.as_ref().err().filter(|_| !is_full_pipe).map(describe);
        if queue.waiting == 0 && queue.error.is_none() {
            let lost = queue.lost.take().map(|lost| self.gap(lost));
            let tail = queue.closed.as_mut().map(|(_, tail)| std::mem::take(tail));
            queue.add(&[lost.unwrap_or_default(), tail.unwrap_or_default()].concat());
        }
        let delay = match result {
            Ok(()) => Duration::ZERO,
            Err(_) if is_full_pipe => PIPE_RETRY,
            Err(_) => RETRY,
        };
        let has_more = queue.waiting > 0 || result.is_err();
        let is_over = queue.closed.as_ref().is_some_and(|(closed, _)| {
            !has_more || queue.error.is_some() || is_full_pipe && closed.elapsed() > LAST_WAIT
        });
        if is_over && has_more {
            let waiting = queue.waiting;
            queue.remove(waiting);
            queue.error.get_or_insert(TOO_SLOW.into());
        }
        queue.is_scheduled = has_more || is_over;
        drop(queue);
        if is_over {
            *disk = Disk::default();
        }
        drop(disk);

        self.tell();
        let stage = if is_over { Stage::Finished } else { Stage::Tried };
        self.stage.send_if_modified(|own| *own < stage && std::mem::replace(own, stage) < stage);
        if is_over {
            pool::finished();
        } else if has_more {
            pool::schedule(self, delay);
        }
    }

    /// Makes `unwritten` fit to start a file that takes the place of a deleted one.
    fn start_over(&self, deleted: &LogFile, unwritten: &mut Vec<u8>) {
        let Some(last_byte) = deleted.last_byte else { return };
        // Half an event would spoil a cast.
        let is_torn = self.plan.format == LogFormat::Cast && last_byte != b'\n';
        let torn = unwritten.iter().position(|&byte| byte == b'\n').filter(|_| is_torn);
        let remark = self.remark("the file was deleted, and goes on here", Duration::ZERO);
        let start = [&self.head[..], &remark].concat();
        let mut queue = self.queue.lock();
        queue.count(start.len());
        queue.remove(unwritten.splice(..torn.map_or(0, |end| end + 1), start).count());
    }

    fn write(&self, disk: &mut Disk) -> io::Result<()> {
        let is_new = disk.file.is_none();
        let file = match &mut disk.file {
            Some(file) => file,
            none => none.insert(LogFile::open(&self.plan, self.started.0)?),
        };
        if is_new {
            retention::prune(&self.plan, &file.path);
        }
        file.write(&mut disk.unwritten)?;
        disk.unwritten = Vec::new();
        Ok(())
    }

    /// What stands in the file in place of the bytes that were lost.
    fn gap(&self, Loss { bytes, time, cause }: Loss) -> Vec<u8> {
        self.remark(&format!("{bytes} bytes of log were lost here: {cause}"), time)
    }

    fn remark(&self, text: &str, time: Duration) -> Vec<u8> {
        let text = format!("[sessmux: {text}]");
        match self.plan.format {
            LogFormat::Text => format!("{text}\n").into(),
            LogFormat::Cast => cast::event(time, "o", &format!("\r\n{text}\r\n")),
            _ => format!("\r\n{text}\r\n").into(),
        }
    }
}

impl Queue {
    fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.count(bytes.len());
    }

    fn count(&mut self, count: usize) {
        self.waiting += count;
        WAITING.fetch_add(count, Ordering::Relaxed);
    }

    fn remove(&mut self, count: usize) {
        self.waiting -= count;
        WAITING.fetch_sub(count, Ordering::Relaxed);
    }

    fn status(&self) -> Logging {
        Logging { path: self.path.clone(), trouble: self.trouble().map(Into::into) }
    }

    fn trouble(&self) -> Option<&str> {
        self.error.as_deref().or(self.lost.as_ref().map(|loss| loss.cause.as_str()))
    }
}

fn describe(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}
