//! Reading asciicast v2 and v3, a line at a time.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use sessmux_vt::{Size, Terminal};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, BufReader};

const LONGEST_LINE: usize = 16 << 20;
/// So that any time can be added to a clock.
const LONGEST_TIME: Duration = Duration::from_hours(24 * 366 * 10);
const BOM: &[u8] = b"\xef\xbb\xbf";

/// A recording that is being read.
pub struct Cast {
    pub(super) path: PathBuf,
    /// It is a plain file, which can be read again.
    pub(super) can_rewind: bool,
    pub(super) size: Size,
    /// What the user has asked for. The header's limit counts only without it.
    pub(super) idle_limit: Option<Duration>,
    file: BufReader<File>,
    place: Place,
}

#[derive(Default)]
struct Place {
    /// The part of the next line that has been read.
    line: Vec<u8>,
    lines: u64,
    header: Option<Header>,
    /// As the file has it, since its last header.
    recorded: Duration,
    /// The same, at the last event that shows.
    shown: Duration,
    /// With long pauses cut.
    played: Duration,
    is_cut: bool,
}

#[derive(Clone, Copy)]
struct Header {
    size: Size,
    has_intervals: bool,
    idle_limit: Option<Duration>,
}

/// A change of the screen.
pub(super) struct Event {
    pub(super) time: Duration,
    pub(super) change: Change,
}

pub(super) enum Change {
    Output(String),
    Resize(Size),
}

impl Change {
    /// Nobody hears what the recorded programs asked or copied.
    pub(super) fn apply(&self, terminal: &mut Terminal) {
        match self {
            Self::Output(text) => terminal.feed(text.as_bytes()),
            Self::Resize(size) => terminal.resize(*size),
        }
        drop((terminal.take_replies(), terminal.take_copied()));
    }
}

impl Cast {
    /// Opens a file and reads its header. No pause will be longer than `idle_limit`.
    pub async fn open(path: &Path, idle_limit: Option<Duration>) -> io::Result<Self> {
        let file = File::open(path).await.map_err(|cause| unreadable(path, cause))?;
        let mut cast = Self {
            path: path.into(),
            can_rewind: file.metadata().await.is_ok_and(|it| it.is_file()),
            size: Size::new(80, 24),
            idle_limit,
            file: BufReader::with_capacity(1 << 16, file),
            place: Place::default(),
        };
        let line = cast.read_line().await?.unwrap_or_default();
        let line = line.strip_prefix(BOM).unwrap_or(&line);
        let header = header(line).map_err(|why| cast.fault(why))?;
        (cast.size, cast.place.header) = (header.size, Some(header));
        Ok(cast)
    }

    /// Says so, if what has been read ends in the middle of a line.
    pub fn warning(&self) -> Option<String> {
        let (path, line) = (self.path.display(), self.place.lines);
        self.place.is_cut.then(|| format!("{path}:{line}: the recording is cut short here"))
    }

    pub(super) fn is_cut(&self) -> bool {
        self.place.is_cut
    }

    pub(super) async fn rewind(&mut self) -> io::Result<()> {
        self.file.rewind().await.map_err(|cause| unreadable(&self.path, cause))?;
        self.place = Place { header: self.place.header, ..Place::default() };
        Ok(())
    }

    /// Cancel-safe.
    pub(super) async fn next(&mut self) -> io::Result<Option<Event>> {
        while let Some(line) = self.read_line().await? {
            match self.place.interpret(line.strip_prefix(BOM).unwrap_or(&line), self.idle_limit) {
                Ok(None) => {}
                Ok(event) => return Ok(event),
                Err(_) if !line.ends_with(b"\n") => self.place.is_cut = true,
                Err(why) => return Err(self.fault(why)),
            }
        }
        Ok(None)
    }

    async fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let line = &mut self.place.line;
        let mut file = (&mut self.file).take((LONGEST_LINE + 1 - line.len()) as u64);
        file.read_until(b'\n', line).await.map_err(|cause| unreadable(&self.path, cause))?;
        let line = std::mem::take(line);
        self.place.lines += u64::from(!line.is_empty());
        if line.len() > LONGEST_LINE {
            return Err(self.fault("this line is over the limit of 16 MiB"));
        }
        Ok(Some(line).filter(|line| !line.is_empty()))
    }

    fn fault(&self, why: &str) -> io::Error {
        io::Error::other(format!("{}:{}: {why}", self.path.display(), self.place.lines.max(1)))
    }
}

impl Place {
    fn interpret(
        &mut self,
        line: &[u8],
        idle_limit: Option<Duration>,
    ) -> Result<Option<Event>, &'static str> {
        match line.trim_ascii_start().first() {
            None | Some(b'#') => return Ok(None),
            // The first line again, or a recording that was appended.
            Some(b'{') => {
                let header = header(line)?;
                (self.header, self.recorded, self.shown) =
                    (Some(header), Duration::ZERO, Duration::ZERO);
                let event = Event { time: self.played, change: Change::Resize(header.size) };
                return Ok(Some(event).filter(|_| self.lines > 1));
            }
            Some(_) => {}
        }
        let header = self.header.ok_or(NO_HEADER)?;
        let (time, code, data): (f64, String, Value) =
            serde_json::from_str(&String::from_utf8_lossy(line)).map_err(|_| NO_EVENT)?;
        let time = seconds(time).ok_or("the time of this event is negative, or over ten years")?;
        self.recorded = match header.has_intervals {
            true => (self.recorded + time).min(LONGEST_TIME),
            false => self.recorded.max(time),
        };
        let change = match (&*code, data) {
            ("o", Value::String(text)) => Change::Output(text),
            ("r", Value::String(text)) => {
                let (columns, rows) = text.split_once('x').unwrap_or_default();
                Change::Resize(size(columns.parse().ok(), rows.parse().ok())?)
            }
            ("o" | "r", _) => return Err(NO_EVENT),
            _ => return Ok(None),
        };
        let pause = self.recorded - std::mem::replace(&mut self.shown, self.recorded);
        let limit = idle_limit.or(header.idle_limit).unwrap_or(pause);
        self.played = (self.played + pause.min(limit)).min(LONGEST_TIME);
        Ok(Some(Event { time: self.played, change }))
    }
}

const NO_HEADER: &str = "this is not the header of an asciicast of version 2 or 3; a log is \
                         recorded as one if its name ends in .cast";
const NO_EVENT: &str =
    r#"this is not an event such as [1.5, "o", "text"]; mend or remove the line"#;

fn header(line: &[u8]) -> Result<Header, &'static str> {
    let header: Value = serde_json::from_slice(line).map_err(|_| NO_HEADER)?;
    let (columns, rows, has_intervals) = match header["version"].as_u64() {
        Some(2) => (&header["width"], &header["height"], false),
        Some(3) => (&header["term"]["cols"], &header["term"]["rows"], true),
        Some(_) => return Err("only versions 2 and 3 of asciicast are played; convert this one"),
        None => return Err(NO_HEADER),
    };
    let idle_limit = header["idle_time_limit"].as_f64().and_then(seconds);
    let idle_limit = idle_limit.filter(|limit| !limit.is_zero());
    Ok(Header { size: size(columns.as_u64(), rows.as_u64())?, has_intervals, idle_limit })
}

fn size(columns: Option<u64>, rows: Option<u64>) -> Result<Size, &'static str> {
    let within = |number: Option<u64>, most| u16::try_from(number?).ok().filter(|it| *it <= most);
    match (within(columns, Size::MAX.columns), within(rows, Size::MAX.rows)) {
        // As recorded on a serial line, which knows no size.
        (Some(0), Some(_)) | (Some(_), Some(0)) => Ok(Size::new(80, 24)),
        (Some(columns), Some(rows)) => Ok(Size::new(columns, rows)),
        _ => Err("the size of the terminal is missing, or over the limit of 2000x1000"),
    }
}

fn seconds(number: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(number).ok().filter(|time| *time <= LONGEST_TIME)
}

fn unreadable(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("cannot read {}: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const LINES: &[&str] = &[
        r#"{"version":2,"width":9,"height":0}"#,
        r#"{"version":3,"term":{"cols":9,"rows":2},"idle_time_limit":1e300}"#,
        r#"[1.5,"o","a"]"#,
        r#"[3e8,"o","\u001b[6n"]"#,
        r#"[3e8,"i","a"]"#,
        r#"[1e300,"o",""]"#,
        r#"[-1,"o",""]"#,
        r#"[0,"r","1x1"]"#,
        r#"[0,"r","99999x1"]"#,
        r#"[7,"x",0]"#,
        r#"[1,"o","cut"#,
        "# note",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn time_never_runs_back_nor_past_the_idle_limit(
            lines in prop::collection::vec(prop::sample::select(LINES), 0..20),
            limit in prop::option::of(0..3_u64),
        ) {
            let (mut place, mut last) = (Place::default(), Duration::ZERO);
            let limit = limit.map(Duration::from_secs);
            for line in lines {
                if let Ok(Some(Event { time, .. })) = place.interpret(line.as_bytes(), limit) {
                    prop_assert!(last <= time && time <= last + limit.unwrap_or(LONGEST_TIME));
                    last = time;
                }
            }
        }
    }
}
