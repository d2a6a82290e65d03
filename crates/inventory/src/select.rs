//! From HOSTS arguments to resolved hosts.

use std::collections::{HashMap, HashSet};

use crate::inventory::Inventory;
use crate::matcher::Matcher;
use crate::pattern::{self, Overrides, Target};
use crate::resolve::Resolver;
use crate::route::Router;
use crate::{Config, Error, Host, Origin, Purpose, Selected, Selection, natural_order};

impl Config {
    /// Resolves the hosts that `selection` stands for, reading ssh_config afresh.
    ///
    /// This blocks on files and live sources, and for [`Purpose::Connect`]
    /// on commands.
    pub fn select(&self, selection: &Selection) -> Result<Selected, Error> {
        let is_open = |text: &String| {
            text.contains(['*', '?'])
                || text.split(',').any(|it| it.starts_with('@') || it.contains("@@"))
        };
        let patterns = &selection.patterns;
        let of_sources = self.live().warnings(patterns.is_empty() || patterns.iter().any(is_open));
        match select(self, selection) {
            Ok(mut selected) => {
                selected.warnings.splice(..0, of_sources);
                Ok(selected)
            }
            Err(Error::NoMatch(why)) => Err(Error::NoMatch(
                [why].into_iter().chain(of_sources).collect::<Vec<_>>().join("\n"),
            )),
            other => other,
        }
    }
}

fn select(config: &Config, selection: &Selection) -> Result<Selected, Error> {
    let inventory = Inventory::read(config)?;
    let mut resolver = Resolver::new(&inventory, selection.purpose);
    let mut selected = select_in(&inventory, &mut resolver, &mut Router::default(), selection)?;
    selected.warnings.extend(resolver.into_warnings());
    Ok(selected)
}

/// One of several selections that share what is read. The resolver keeps its warnings.
pub(crate) fn select_in(
    inventory: &Inventory,
    resolver: &mut Resolver,
    router: &mut Router,
    selection: &Selection,
) -> Result<Selected, Error> {
    let mut matcher = Matcher::new(inventory);
    let mut targets = matcher.include(&selection.patterns)?;
    let mut excluded = HashMap::<String, Vec<Overrides>>::new();
    for Target { name, overrides } in matcher.exclude(&selection.excluded, &targets)? {
        excluded.entry(name).or_default().push(overrides);
    }
    // Stable, and the plain name first, so that it is the one kept of `web1` and `me@web1`.
    targets.sort_by(|a, b| {
        let rest = |it: &Target| (it.overrides.port, it.overrides.user.clone());
        natural_order(&a.name, &b.name).then_with(|| rest(a).cmp(&rest(b)))
    });

    let mut warnings = matcher.into_warnings();
    let (mut hosts, mut seen) = (Vec::new(), HashSet::new());
    let (mut spared, mut is_any_covered) = (None, false);
    for target in &targets {
        let rules = excluded.get(&target.name).map_or(&[][..], Vec::as_slice);
        // Before resolving, so that a host with a broken setting can be left out.
        if rules.iter().any(|rule| rule.user.is_none() && rule.port.is_none()) {
            continue;
        }
        let mut host = resolver.resolve(target)?;
        if rules.iter().any(|rule| covers(rule, &host)) {
            is_any_covered = true;
        } else if seen.insert((&target.name, host.protocol.name(), host.user.clone(), host.port)) {
            if selection.has_routes || selection.purpose == Purpose::Connect {
                router.route(resolver, target, &mut host)?;
                if host.wants_openssh {
                    host.ssh.openssh = Some(inventory.config.openssh_command(&host)?);
                }
            } else {
                warnings.extend(jump_loop(target, &host).map(|error| error.to_string()));
            }
            spared = spared.or(rules.first().map(|_| &target.name));
            hosts.push(host);
        }
    }
    if let Some(name) = spared.filter(|_| !is_any_covered) {
        return Err(Error::NoMatch(format!(
            "{name} is not selected with the user or port that is excluded; exclude it by name alone"
        )));
    }
    if hosts.is_empty() && !targets.is_empty() {
        return Err(Error::NoMatch("every selected host is excluded; exclude fewer".into()));
    }
    Ok(Selected { hosts, warnings })
}

fn covers(rule: &Overrides, host: &Host) -> bool {
    rule.user.as_ref().is_none_or(|user| *user == host.user)
        && rule.port.is_none_or(|port| port == host.port)
}

/// The one fault of a route that shows without resolving its hops.
fn jump_loop(target: &Target, host: &Host) -> Option<Error> {
    let mut first_hops = host.jump.first()?.split('|').flat_map(pattern::parse_hop);
    first_hops.find(|hop| hop.name == target.name && covers(&hop.overrides, host))?;
    Some(host.origin("jump").unwrap_or(&Origin::Default).error(format!(
        "{} would jump through itself; give it `jump = []` or `ProxyJump none`",
        target.name
    )))
}
