//! From the arguments to who sends what to whom.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::slice;

use anyhow::Result;
use sessmux_core::{Caller, Error};
use sessmux_inventory::Host;

use super::operand::Operand;
use crate::headless;

pub(super) enum Side {
    Local,
    One(Box<Host>),
    /// A pattern, however many hosts it matches.
    Many(Vec<Host>),
}

impl Side {
    /// Its host, if it is just one.
    pub(super) fn host(&self) -> Option<&Host> {
        if let Self::One(host) = self { Some(host) } else { None }
    }
}

pub(super) struct Plan {
    /// Each HOSTS once, with all of its paths, so that it is logged in to once.
    pub(super) sources: Vec<(Side, Vec<PathBuf>)>,
    pub(super) target: Side,
    pub(super) path: PathBuf,
}

impl Plan {
    /// Every host on either side.
    pub(super) fn hosts(&self) -> impl Iterator<Item = &Host> {
        let sides = self.sources.iter().map(|(side, _)| side).chain([&self.target]);
        sides.flat_map(|side| match side {
            Side::Local => &[],
            Side::One(host) => slice::from_ref(&**host),
            Side::Many(hosts) => &hosts[..],
        })
    }

    pub(super) fn new(
        caller: &Caller,
        sources: &[OsString],
        target: &OsStr,
        exclude: &[String],
    ) -> Result<Self> {
        let target = Operand::parse(target).map_err(usage)?;
        let mut groups = Vec::<(Option<String>, Vec<PathBuf>)>::new();
        for source in sources {
            let Operand { hosts, path } = Operand::parse(source).map_err(usage)?;
            match groups.iter_mut().find(|group| group.0 == hosts) {
                Some((_, paths)) => paths.push(path),
                None => groups.push((hosts, vec![path])),
            }
        }
        if target.hosts.is_none() && groups.iter().all(|group| group.0.is_none()) {
            return Err(usage("no host is named; put a colon after it, as in web1: or web1:/tmp"));
        }
        let is_many = |hosts: &Option<String>| {
            hosts.as_ref().is_some_and(|hosts| !headless::is_one_name(slice::from_ref(hosts)))
        };
        let (from_many, to_many) = (groups.iter().any(|it| is_many(&it.0)), is_many(&target.hosts));
        if from_many && to_many {
            return Err(usage("both sides are many hosts; name one host on one of them"));
        }
        let side = |hosts: Option<String>| -> Result<Side> {
            let is_many = is_many(&hosts);
            let Some(hosts) = hosts else { return Ok(Side::Local) };
            // In `-x web1 web1:file 'web*:'`, web1 is still the source.
            let exclude = if is_many || !(from_many || to_many) { exclude } else { &[] };
            let mut hosts = headless::select(caller, &[hosts], exclude)?;
            match hosts.len() {
                _ if is_many => Ok(Side::Many(hosts)),
                1 => Ok(Side::One(hosts.remove(0).into())),
                _ => Err(usage("one name stands for several hosts; write them as a list")),
            }
        };
        let sources = groups.into_iter().map(|(hosts, paths)| Ok((side(hosts)?, paths)));
        let sources = sources.collect::<Result<_>>()?;
        Ok(Self { sources, target: side(target.hosts)?, path: target.path })
    }
}

fn usage(message: &str) -> anyhow::Error {
    Error::Usage(message.into()).into()
}
