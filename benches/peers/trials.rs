//! What is measured, and for which programs.

use anyhow::Result;
use clap::ValueEnum;
use serde::Serialize;
use sessmux_harness::Flood;

use crate::lab::Lab;
use crate::program::Name::{self, *};
use crate::{frames, panes, scripts, ssh};

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Part {
    Flood,
    Echo,
    Crowd,
    Frames,
    Fanout,
    Bulk,
    Script,
}

impl Part {
    /// The heading of its table.
    pub(crate) fn table(self) -> &'static str {
        match self {
            Self::Flood | Self::Echo | Self::Crowd | Self::Frames => "Panes",
            Self::Fanout => "Many hosts",
            Self::Bulk => "Bulk transfer",
            Self::Script => "Scripts",
        }
    }
}

pub(crate) struct Trial {
    pub(crate) part: Part,
    /// A label for each figure that `measure` gives, with the names of sizes in braces.
    pub(crate) rows: &'static [&'static str],
    pub(crate) programs: &'static [Name],
    pub(crate) measure: fn(&Lab) -> Result<Vec<f64>>,
}

const MULTIPLEXERS: &[Name] = &[Sessmux, Tmux, Zellij, Screen];
const WITH_BARE: &[Name] = &[Bare, Sessmux, Tmux, Zellij, Screen];

pub(crate) const TRIALS: &[Trial] = &[
    Trial {
        part: Part::Flood,
        rows: &["Flood of {lines} plain lines, s", "Drawn for that flood, KiB"],
        programs: WITH_BARE,
        measure: |lab| panes::flood(lab, Flood::Plain).map(Vec::from),
    },
    Trial {
        part: Part::Flood,
        rows: &["Flood with a colour for each word, s"],
        programs: WITH_BARE,
        measure: |lab| panes::flood(lab, Flood::Colour).map(|[seconds, _]| vec![seconds]),
    },
    Trial {
        part: Part::Flood,
        rows: &["Flood of CJK and other scripts, s"],
        programs: WITH_BARE,
        measure: |lab| panes::flood(lab, Flood::Wide).map(|[seconds, _]| vec![seconds]),
    },
    Trial {
        part: Part::Echo,
        rows: &["Echo, median, ms"],
        programs: WITH_BARE,
        measure: panes::idle_echo,
    },
    Trial {
        part: Part::Echo,
        rows: &["Echo beside a flood, median, ms", "Echo beside a flood, 95th percentile, ms"],
        programs: MULTIPLEXERS,
        measure: panes::echo_beside_flood,
    },
    Trial {
        part: Part::Crowd,
        rows: &["Echo with {idle} idle panes, median, ms"],
        // With 500 tabs, zellij 0.43 drew no echo in two minutes.
        programs: &[Sessmux, Tmux, Screen],
        measure: panes::echo_in_crowd,
    },
    Trial {
        part: Part::Crowd,
        rows: &["{full} panes of full history, MiB"],
        programs: MULTIPLEXERS,
        measure: panes::memory,
    },
    Trial {
        part: Part::Frames,
        rows: &["Of {frames} frames at 60 a second, shown whole, %", "Shown torn, %"],
        programs: WITH_BARE,
        measure: frames::measure,
    },
    Trial {
        part: Part::Fanout,
        rows: &["`echo` on {hosts} hosts, 32 at a time, s", "CPU of the client, s"],
        programs: &[Sessmux, Pdsh, Clush],
        measure: ssh::fan_out,
    },
    Trial {
        part: Part::Bulk,
        rows: &["{mebibytes} MiB with each client's default cipher, s"],
        programs: &[Sessmux, Ssh],
        measure: |lab| ssh::bulk(lab, ""),
    },
    Trial {
        part: Part::Bulk,
        rows: &["{mebibytes} MiB with aes128-gcm, s"],
        programs: &[Sessmux, Ssh],
        measure: |lab| ssh::bulk(lab, "Ciphers aes128-gcm@openssh.com"),
    },
    Trial {
        part: Part::Bulk,
        rows: &["{mebibytes} MiB with chacha20-poly1305, s"],
        programs: &[Sessmux, Ssh],
        measure: |lab| ssh::bulk(lab, "Ciphers chacha20-poly1305@openssh.com"),
    },
    Trial {
        part: Part::Script,
        rows: &["Waiting through {lines} lines, s"],
        programs: &[Sessmux, Expect],
        measure: scripts::scan,
    },
    Trial {
        part: Part::Script,
        rows: &["{trips} round trips to `cat`, s"],
        programs: &[Sessmux, Expect],
        measure: scripts::round_trips,
    },
];
