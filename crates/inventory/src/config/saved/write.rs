//! Writing a workspace as a person would.

use std::path::Path;

use super::{Plan, Run, Slot, TabPlan, VERSION};
use crate::config::quoted;
use crate::{fold_names, natural_order};

type Pairs = Vec<(&'static str, String)>;

impl Plan {
    /// The text of its file. Paths below `home` start with `~`.
    pub(super) fn text(&self, home: Option<&Path>) -> String {
        format!("version = {VERSION}\n{}", Writer { home }.workspace(self, "tabs"))
    }

    /// The text of a file that holds several workspaces.
    pub fn text_of_all(plans: &[Self]) -> String {
        let text = |plan| Writer { home: None }.workspace(plan, "workspaces.tabs");
        let all = Vec::from_iter(plans.iter().map(|it| format!("\n[[workspaces]]\n{}", text(it))));
        format!("version = {VERSION}\n{}", all.concat())
    }
}

struct Writer<'a> {
    home: Option<&'a Path>,
}

impl Writer<'_> {
    fn workspace(&self, plan: &Plan, header: &str) -> String {
        let mut top = Pairs::new();
        top.extend(plan.name.as_deref().map(|name| ("name", quoted(name))));
        top.extend(plan.config.as_deref().map(|path| ("config", self.path(path))));
        let tab = |tab: &TabPlan| {
            let mut root = compact(&tab.root);
            let pairs = [of_tab(tab), self.pairs(&root, 0)].concat();
            let remark = root.remark.take().map(|it| comment(&it, "")).unwrap_or_default();
            format!("\n[[{header}]]\n{remark}{}", lines(&pairs))
        };
        lines(&top) + &String::from_iter(plan.tabs.iter().map(tab))
    }

    fn pairs(&self, slot: &Slot, depth: usize) -> Pairs {
        let command = |run: &Run| match run {
            Run::Line(line) => quoted(line),
            Run::Words(words) => list(words),
        };
        let patterns = |all: &[String]| match all {
            [] => None,
            [only] => Some(quoted(only)),
            all => Some(list(all)),
        };
        let pairs = [
            ("size", slot.size.map(|size| size.to_string())),
            ("focus", slot.focus.then(|| "true".into())),
            ("host", slot.host.as_deref().map(quoted)),
            ("hosts", patterns(&slot.hosts)),
            ("exclude", patterns(&slot.exclude)),
            ("practice", slot.practice.as_deref().map(quoted)),
            ("config", slot.config.as_deref().map(|path| self.path(path))),
            ("command", slot.command.as_ref().map(command)),
            ("folder", slot.folder.as_deref().map(|path| self.path(path))),
            ("member", slot.is_out.then(|| "false".into())),
            ("layout", slot.layout.map(|layout| quoted(layout.name()))),
            ("panes", (!slot.panes.is_empty()).then(|| self.panes(&slot.panes, depth))),
        ];
        pairs.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
    }

    fn panes(&self, panes: &[Slot], depth: usize) -> String {
        let indent = "  ".repeat(depth + 1);
        let line = |pane: &Slot| {
            let pairs = self.pairs(pane, depth + 1);
            let pairs = Vec::from_iter(pairs.iter().map(|(key, it)| format!(" {key} = {it}")));
            let remark = pane.remark.as_ref().map(|it| comment(it, &indent)).unwrap_or_default();
            let gap = if pairs.is_empty() { "" } else { " " };
            format!("{remark}{indent}{{{}{gap}}},\n", pairs.join(","))
        };
        format!("[\n{}{}]", String::from_iter(panes.iter().map(line)), &indent[2..])
    }

    fn path(&self, path: &Path) -> String {
        let home = self.home.filter(|home| home.parent().is_some());
        quoted(&match home.and_then(|home| path.strip_prefix(home).ok()) {
            Some(rest) if rest.as_os_str().is_empty() => "~".into(),
            Some(rest) => format!("~/{}", rest.display()),
            None => path.display().to_string(),
        })
    }
}

fn of_tab(tab: &TabPlan) -> Pairs {
    let switches = [
        ("cluster", tab.cluster.then_some(true)),
        ("broadcast", tab.broadcast.filter(|is_on| *is_on != tab.cluster)),
        ("zoom", tab.zoom.then_some(true)),
        ("fold", tab.fold),
        ("guard", tab.guard),
    ];
    let mut pairs = Pairs::from_iter(tab.name.as_deref().map(|name| ("name", quoted(name))));
    pairs.extend(switches.into_iter().filter_map(|(key, it)| Some((key, it?.to_string()))));
    pairs.extend((!tab.masks.is_empty()).then(|| ("masks", list(&tab.masks))));
    pairs
}

/// Writes neighbours that differ only in their host as one range, where that reads back the same.
fn compact(slot: &Slot) -> Slot {
    fn plain(slot: &Slot) -> Option<&str> {
        let is_plain = slot.size.is_none() && !slot.focus && slot.remark.is_none();
        slot.host.as_deref().filter(|name| is_plain && !name.contains(['@', ':']))
    }
    let follows = |a: &Slot, b: &Slot| {
        plain(a).zip(plain(b)).is_some_and(|(a, b)| natural_order(a, b).is_lt())
            && (a.is_out, &a.config, &a.command, &a.folder)
                == (b.is_out, &b.config, &b.command, &b.folder)
    };
    let join = |run: &[Slot]| match run {
        [only] => compact(only),
        _ => {
            let hosts = vec![fold_names(run.iter().filter_map(plain))];
            Slot { host: None, hosts, ..run[0].clone() }
        }
    };
    Slot { panes: slot.panes.chunk_by(follows).map(join).collect(), ..slot.clone() }
}

fn lines(pairs: &Pairs) -> String {
    Vec::from_iter(pairs.iter().map(|(key, value)| format!("{key} = {value}\n"))).concat()
}

fn comment(text: &str, indent: &str) -> String {
    format!("{indent}# {}\n", text.replace(char::is_control, "?"))
}

fn list(words: &[String]) -> String {
    format!("[{}]", Vec::from_iter(words.iter().map(|word| quoted(word))).join(", "))
}
