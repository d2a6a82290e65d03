//! The time on a client's clock.

use std::time::SystemTime;

use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};

use crate::Environment;

/// What `{date}` and `{time}` look like.
pub(crate) const DATE_FORMAT: &str = "%Y-%m-%d";
pub(crate) const TIME_FORMAT: &str = "%H-%M-%S";

/// A client's time zone. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Zone(TimeZone);

impl Zone {
    /// `TZ`, or else the system's, or else UTC.
    pub(crate) fn of(environment: &Environment) -> Self {
        let named = environment.get("TZ").map(|zone| zone.trim_start_matches(':'));
        let zone = named
            .and_then(|zone| TimeZone::get(zone).or_else(|_| TimeZone::posix(zone)).ok())
            .or_else(|| TimeZone::tzif("local", &std::fs::read("/etc/localtime").ok()?).ok());
        Self(zone.unwrap_or(TimeZone::UTC))
    }

    /// `time` as `strftime` writes it with `pattern`. `%.3f` adds the milliseconds.
    pub fn format(&self, time: SystemTime, pattern: &str) -> String {
        self.at(time).strftime(pattern).to_string()
    }

    /// When the day after that of `time` begins.
    pub fn next_day(&self, time: SystemTime) -> Option<SystemTime> {
        let start = self.at(time).tomorrow().and_then(|day| day.start_of_day()).ok()?;
        Some(start.timestamp().into())
    }

    pub(crate) fn now(&self) -> Zoned {
        self.at(SystemTime::now())
    }

    fn at(&self, time: SystemTime) -> Zoned {
        Timestamp::try_from(time).unwrap_or(Timestamp::UNIX_EPOCH).to_zoned(self.0.clone())
    }
}

#[test]
fn a_day_ends_at_the_midnight_of_the_client() {
    let mut environment = Environment::default();
    environment.set("TZ", "EST5");
    let (zone, time) = (Zone::of(&environment), SystemTime::UNIX_EPOCH);
    assert_eq!(zone.format(time, "%F %T%.3f %:z"), "1969-12-31 19:00:00.000 -05:00");
    assert_eq!(zone.next_day(time), Some(time + std::time::Duration::from_hours(5)));
}
