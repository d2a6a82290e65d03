//! Turns the names in `jump` into resolved hosts.

use std::collections::HashMap;
use std::sync::Arc;

use crate::pattern::{self, Target};
use crate::resolve::Resolver;
use crate::{Agent, Error, Host, Origin, Protocol, Proxy};

/// The most hops on the way to one host.
pub(crate) const HOP_LIMIT: usize = 16;

/// The hops of one selection, each resolved once.
#[derive(Default)]
pub(crate) struct Router {
    known: HashMap<Target, Vec<(Approach, Hop)>>,
    /// The host and the first hops whose routes are being followed.
    trail: Vec<Target>,
}

#[derive(Clone)]
struct Hop {
    host: Arc<Host>,
    /// The hops on the longest way to it, with itself.
    length: usize,
}

/// How a hop is reached.
#[derive(Clone, PartialEq)]
enum Approach {
    /// By its own route, or for want of one through this proxy.
    First(Option<Proxy>),
    /// Through these hops, the first of which is offered the proxy.
    After(Vec<String>, Option<Proxy>),
}

impl Router {
    /// Fills in `host.via`.
    pub(crate) fn route(
        &mut self,
        resolver: &mut Resolver,
        target: &Target,
        host: &mut Host,
    ) -> Result<(), Error> {
        resolver.vouch(target, false)?;
        self.trail = vec![target.clone()];
        self.follow(resolver, host).map(drop)
    }

    /// Gives the number of hops.
    fn follow(&mut self, resolver: &mut Resolver, host: &mut Host) -> Result<usize, Error> {
        let Some((last, earlier)) = host.jump.split_last() else { return Ok(0) };
        let origin = host.origin("jump").cloned().unwrap_or(Origin::Default);
        let too_long = |chain: String| {
            origin.error(format!("the route {chain} has over {HOP_LIMIT} hops; shorten it"))
        };
        if host.jump.len() > HOP_LIMIT || self.trail.len() > HOP_LIMIT {
            return Err(too_long(self.chain(&host.jump)));
        }
        let approach = match earlier {
            [] => Approach::First(host.proxy.take()),
            _ => Approach::After(earlier.into(), host.proxy.take()),
        };
        let mut length = 0;
        for name in last.split('|') {
            let target = pattern::parse_hop(name).map_err(|message| origin.error(message))?;
            let hop = self.hop(resolver, target, &approach, &origin)?;
            length = length.max(hop.length);
            host.via.push(hop.host);
        }
        if length > HOP_LIMIT {
            let hosts = std::iter::successors(Some(&*host), |it| it.via.first().map(|it| &**it));
            return Err(too_long(Vec::from_iter(hosts.map(|it| &*it.name)).join(" via ")));
        }
        Ok(length)
    }

    fn hop(
        &mut self,
        resolver: &mut Resolver,
        target: Target,
        approach: &Approach,
        origin: &Origin,
    ) -> Result<Hop, Error> {
        let mut known = self.known.get(&target).into_iter().flatten();
        if let Some((_, hop)) = known.find(|(it, _)| it == approach) {
            return Ok(hop.clone());
        }
        resolver.vouch(&target, true)?;
        let mut host = as_hop(resolver.resolve(&target)?, origin)?;
        // It has no command line: the mark only keeps it from being dialled natively.
        host.ssh.openssh = host.wants_openssh.then(Vec::new);
        let depth = self.trail.len();
        match approach {
            Approach::First(_) if self.trail.contains(&target) => {
                return Err(origin.error(format!(
                    "{target} would jump through itself ({}); give it `jump = []` or \
                     `ProxyJump none`",
                    self.chain(&[target.to_string()])
                )));
            }
            Approach::First(proxy) => {
                // Its own jump host may need the proxy, but then that must say so itself.
                if host.jump.is_empty() && host.ssh.proxy_command.is_none() {
                    host.proxy = host.proxy.or_else(|| proxy.clone());
                }
                self.trail.push(target.clone());
            }
            Approach::After(earlier, proxy) => {
                (host.jump, host.proxy) = (earlier.clone(), proxy.clone());
                host.ssh.proxy_command = None;
                host.forget(&["jump", "proxy", "proxy_password", "ProxyCommand"]);
                host.origins.push(("jump", origin.clone()));
            }
        }
        let length = 1 + self.follow(resolver, &mut host)?;
        self.trail.truncate(depth);
        let known = self.known.entry(target).or_default();
        // A proxy that it turned down makes no difference.
        let same = known.iter().map(|(_, hop)| &hop.host).find(|it| ***it == host).cloned();
        let hop = Hop { host: same.unwrap_or_else(|| Arc::new(host)), length };
        known.push((approach.clone(), hop.clone()));
        Ok(hop)
    }

    fn chain(&self, jump: &[String]) -> String {
        let names = self.trail.iter().map(Target::to_string).chain(jump.iter().rev().cloned());
        Vec::from_iter(names).join(" via ")
    }
}

/// A hop only carries connections: it gets no session, no forwards and no agent.
fn as_hop(mut host: Host, origin: &Origin) -> Result<Host, Error> {
    if host.protocol != Protocol::Ssh {
        let name = &host.name;
        return Err(origin.error(format!("the jump host {name} is not an SSH host; name another")));
    }
    host.forwards.clear();
    (host.ssh.forward_agent, host.ssh.remote_command) = (Agent::None, None);
    host.forget(&["forward", "forward_agent", "RemoteCommand"]);
    // Its user and port were written in the route.
    let overridden = host.origins.iter_mut().filter(|(_, it)| *it == Origin::CommandLine);
    overridden.for_each(|(_, it)| *it = origin.clone());
    Ok(host)
}
