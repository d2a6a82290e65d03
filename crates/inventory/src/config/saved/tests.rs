use std::path::Path;

use proptest::prelude::*;

use super::{Arrangement, Plan, Run, Slot, TabPlan};
use crate::config::node::Document;
use crate::{Environment, Error};

fn parse(text: &str) -> Result<Plan, Error> {
    let (path, mut environment) = (Path::new("/project/w.toml"), Environment::default());
    environment.set("HOME", "/home/me");
    Plan::parse(&Document::parse(path, text.into())?, path, &environment)
}

#[test]
fn errors_give_the_line_and_the_next_step() {
    for (tab, line, says) in [
        ("comand = 'top'", 3, "did you mean \"command\"?"),
        ("panes = [\n{},\n{ hots = 'a' }]", 5, "did you mean \"host"),
        ("layout = 'colums'\npanes = [{}]", 3, "did you mean \"columns\"?"),
        ("panes = [{ broadcast = true }]", 3, "a key of a tab"),
        ("host = 'a'\npanes = [{}]", 4, "cannot go together"),
        ("command = 'top'\npanes = [{}]", 3, "is for one pane"),
        ("command = []", 3, "is empty"),
        ("command = \"a\\u0000\"", 3, "NUL"),
        ("hosts = []", 3, "is empty"),
        ("panes = []", 3, "is empty"),
        ("exclude = 'a'", 3, "needs \"hosts\""),
        ("size = 50", 3, "is for a pane"),
        ("panes = [{ size = 30 }, {}]", 3, "needs layout"),
        ("layout = 'rows'\npanes = [{ size = nan }]", 4, "0.01 to 100"),
        ("layout = 'rows'\npanes = [{ size = 100 }, {}]", 4, "leaves nothing"),
        ("panes = [{ focus = true },\n{ focus = true }]", 4, "has the focus"),
        ("focus = true\n[[tabs]]\nfocus = true", 4, "another tab"),
        ("name = \"a\\u001b\"", 3, "control characters"),
        ("masks = '('", 3, "masks"),
    ] {
        let error = parse(&format!("version = 1\n[[tabs]]\n{tab}")).expect_err(tab).to_string();
        let place = format!("/project/w.toml:{line}: ");
        assert!(error.starts_with(&place) && error.contains(says), "{tab}: {error}");
    }
    let says = |text, part| assert!(parse(text).unwrap_err().to_string().contains(part), "{text}");
    says("[[tabs]]", "version = 1");
    says("version = 1", "no tab");
    says("novelty = 1\nversion = 2", "upgrade");
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| {
        parse(&format!(
            "version = 1\n[[tabs]]\n{}{}",
            "panes = [{".repeat(depth),
            "}]".repeat(depth)
        ))
    };
    nested(Plan::DEEPEST).unwrap();
    assert!(nested(Plan::DEEPEST + 1).unwrap_err().to_string().contains("nest over 30"));
    nested(100_000).unwrap_err();
}

#[test]
fn folders_are_inherited_and_start_at_the_file() {
    let text = "version = 1\nfolder = '.'\n[[tabs]]\nfolder = 'src'\n\
                panes = [{}, { folder = 'x/' }, { folder = '~' }, { folder = '/etc' }]";
    let panes = parse(text).unwrap().tabs.remove(0).root.panes;
    let folders = Vec::from_iter(panes.iter().map(|it| it.folder.as_ref().unwrap().to_str()));
    assert_eq!(folders, ["/project/src", "/project/src/x", "/home/me", "/etc"].map(Some));
}

fn slots() -> impl Strategy<Value = Slot> {
    let word = "[a'\"\\\\\n\t\x1b\u{7f}\u{85} #{}é]{0,6}";
    let pane = (prop::collection::vec(word, 0..3), word, any::<bool>());
    let pane = pane.prop_map(|(mut words, folder, is_out)| {
        words.insert(0, "x".into());
        let (command, folder) = (Some(Run::Words(words)), Some(format!("/home/me/a{folder}")));
        Slot { command, folder: folder.map(Into::into), is_out, ..Slot::default() }
    });
    pane.prop_recursive(4, 16, 3, |part| {
        prop::collection::vec((part, 1..=10_000_u16), 1..4).prop_map(|parts| {
            let sized = |(part, size)| Slot { size: Some(f64::from(size) / 100.0), ..part };
            let panes = parts.into_iter().map(sized).collect();
            Slot { panes, layout: Some(Arrangement::Rows), ..Slot::default() }
        })
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_written_reads_back_the_same(root in slots()) {
        let tabs = vec![TabPlan { root: Slot { size: None, ..root }, ..TabPlan::default() }];
        let plan = Plan { tabs, ..Plan::default() };
        let text = plan.text(Some(Path::new("/home/me")));
        prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'));
        prop_assert_eq!(parse(&text).unwrap(), plan);
    }
}
