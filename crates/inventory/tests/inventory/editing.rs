use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use proptest::prelude::*;
use sessmux_inventory::{Bookmarks, Catalog, Edited, Error};

use crate::home::{CONFIG, Home, assert_says, seeded};

const COMMENTED: &str = r#"# My hosts

[hosts.db]   # the old one
# Ask before changing
address = "192.0.2.1"   # rack 4
port = 2200

[[hosts.db.login]]
send = "hello\r"

# The web tier
[hosts."web[01-05]"]
address = "{name}.lan"
tags = ["web"]

[defaults]
user = "deploy"
# The end
"#;

fn catalog(home: &Home) -> Catalog {
    Catalog::load(None, &home.environment).unwrap()
}

/// Makes an edit that is written as on the command line; `clone A B` copies A.
fn edit(catalog: &Catalog, line: &str) -> Result<Edited, Error> {
    let words: Vec<_> = line.split(' ').collect();
    let pairs = words.iter().filter_map(|word| word.split_once('='));
    let values: Vec<_> = pairs.map(|(key, value)| (key.into(), value.into())).collect();
    match words[0] {
        "add" => catalog.add(words[1], None, &values),
        "clone" => catalog.add(words[2], Some(words[1]), &values),
        "set" => catalog.set(&[words[1].into()], &values),
        _ => catalog.remove(&[words[1].into()]),
    }
}

fn text(home: &Home) -> String {
    fs::read_to_string(home.path(CONFIG)).unwrap()
}

#[track_caller]
fn after(config: &str, line: &str) -> String {
    let home = Home::new(config, "");
    edit(&catalog(&home), line).unwrap();
    text(&home)
}

#[test]
fn an_edit_changes_only_its_own_lines() {
    for (line, old, new) in [
        ("set db address=192.0.2.2", "192.0.2.1", "192.0.2.2"),
        ("set db tags=a,b", "2200\n", "2200\ntags = [\"a\", \"b\"]\n"),
        ("set db address=", "address = \"192.0.2.1\"   # rack 4\n", ""),
        ("set db name=pg", "hosts.db", "hosts.pg"),
        ("set web[01-05] port=23", "[\"web\"]\n", "[\"web\"]\nport = 23\n"),
        ("set web02 port=23", "# The end\n", "# The end\n\n[hosts.web02]\nport = 23\n"),
        ("add a.b", "# The end\n", "# The end\n\n[hosts.\"a.b\"]\n"),
        ("remove web03", "web[01-05]", "web[01-02,04-05]"),
        (
            "remove web[01-05]",
            "[hosts.\"web[01-05]\"]\naddress = \"{name}.lan\"\ntags = [\"web\"]\n",
            "",
        ),
    ] {
        let expected = COMMENTED.replace(old, new);
        assert_eq!(after(COMMENTED, line), expected, "{line}");
        let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(after(&windows(COMMENTED), line), windows(&expected), "{line}");
    }
    let rest = &COMMENTED[COMMENTED.find("# The web").unwrap()..];
    assert_eq!(after(COMMENTED, "remove db"), format!("# My hosts\n\n{rest}"));
}

#[test]
fn unsetting_an_inner_key_takes_nothing_else() {
    let config = "[hosts.a]\ntags = ['x']\npassword = { command = 'pass a' }\n\
                  [hosts.'w[1-2]']\nvars.r = 1\npassword.env = 'PW'\n[hosts.w2]\nvars.s = 2\n";
    let home = Home::new(config, "");
    for (line, fault) in [
        ("set a tags.x=", "a sets tags, but no tags.x"),
        ("set a password.env=", "a sets password, but no password.env"),
        ("set a password.command= password.env=PW", "password is given twice"),
        ("set w1 vars.r=", "w1 takes vars.r from w[1-2]"),
        ("set w2 vars.r=", "w2 takes vars.r from w[1-2]"),
        ("set w1 password.env=", "w1 takes password from w[1-2]"),
    ] {
        let error = edit(&catalog(&home), line).err().unwrap_or_else(|| panic!("{line} worked"));
        assert_says(&error.to_string(), &[fault]);
        assert_eq!(text(&home), config, "{line}");
    }
    let without = config.replace("password = { command = 'pass a' }\n", "");
    assert_eq!(after(config, "set a password.command="), without);
    assert_eq!(after(config, "set w2 vars.other="), config);
    let entry =
        "[vaults.v]\npath = 'v.kdbx'\n[hosts.a]\npassword = { keepass = 'e', field = 'f' }\n";
    assert_eq!(after(entry, "set a password.field="), entry.replace(", field = 'f'", ""));
}

#[test]
fn comments_outlast_edits_in_every_layout() {
    let dotted = "[hosts]\n# A\na.address = 'x' # ax\n# P\na.port = 1\n# B\nb.port = 2\n";
    let header = "[hosts.a]\n\n# Rotated\n[hosts.a.password]\n# Ask Jo\nenv = 'X' # old\n";
    let steps = "[hosts.a]\n\n# Enable\n[[hosts.a.login]]\nsend = 'x'\n";
    let list = "[hosts.a]\ntags = [ # T\n  # A\n  'a', # aa\n  'b' # bb\n  # End\n] # all\n";
    let inline = "hosts = { # H\n  # A\n  a = { port = 1 }, # aa\n  # B\n  b.port = 2, # bb\n}\n";
    for (config, line, old, new) in [
        (dotted, "remove a", "a.address = 'x' # ax\n# P\na.port = 1\n", "# P\n"),
        (dotted, "set b port=", "b.port = 2", "b = {}"),
        (header, "set a password.env=Y", "'X'", "\"Y\""),
        (header, "set a password.file=f", "env = 'X' # old", "file = \"f\""),
        (
            header,
            "set a password=p",
            "[hosts.a.password]\n# Ask Jo\nenv = 'X' # old",
            "password = \"p\"",
        ),
        (steps, "set a login=", "[[hosts.a.login]]\nsend = 'x'\n", ""),
        (steps, "set a login=[]", "[[hosts.a.login]]\nsend = 'x'", "login = []"),
        (list, "set a tags=a,b,c", "'b' # bb\n", "'b', # bb\n  \"c\"\n"),
        (list, "set a tags=b", "  'a', # aa\n", ""),
        (list, "set a tags=b,a", "# A\n  'a', # aa\n  'b' # bb", "'b', # bb\n  # A\n  'a' # aa"),
        (inline, "remove a", "  a = { port = 1 }, # aa\n", ""),
        (inline, "remove b", "  b.port = 2, # bb\n", ""),
        (inline, "add c", "# bb\n", "# bb\n  c = {},\n"),
        (inline, "set b user=u", "# bb\n", "# bb\n  b.user = \"u\",\n"),
        (inline, "set b port=", "b.port = 2", "b = {}"),
        (inline, "set a user=u", "1 }", "1, user = \"u\" }"),
    ] {
        let expected = config.replace(old, new);
        assert_eq!(after(config, line), expected, "{line}");
        let windows = |text: &str| text.replace('\n', "\r\n");
        assert_eq!(after(&windows(config), line), windows(&expected), "{line}");
    }
}

#[test]
fn a_plain_secret_closes_its_file_to_others_and_is_never_shown() {
    for (line, is_plain) in [
        ("set a password=hunter2", true),
        ("set a proxy=socks5://me:hunter2@127.0.0.1:1", true),
        ("set a login=[{expect='P:',secret='hunter2'}]", true),
        ("set a macros.m={steps=[{secret='hunter2'}]}", true),
        ("clone old new", true),
        ("clone old new password.env=PW", false),
        ("set a logout=[{secret={command='hunter2'}}]", false),
        ("set a vars.secret=no password.env=PW", false),
        ("set old port=1", false),
    ] {
        let home = Home::new("[hosts.a]\n[hosts.old]\npassword = 'x'\n", "");
        fs::set_permissions(home.path(CONFIG), fs::Permissions::from_mode(0o644)).unwrap();
        let Edited { catalog, warnings, .. } = edit(&catalog(&home), line).unwrap();
        let mode = home.path(CONFIG).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!(
            (mode, warnings.len()),
            if is_plain { (0o600, 2) } else { (0o644, 0) },
            "{line}"
        );
        if is_plain {
            assert_says(&warnings.join("\n"), &["plain text", "mode 600, was 644"]);
        }
        assert!(!format!("{warnings:?}{:?}", catalog.written("a", false)).contains("hunter2"));
    }
}

#[test]
fn favourites_are_written_through_a_link_and_keep_their_mode() {
    let home = Home::new(COMMENTED, "");
    let real = home.write("dotfiles/favourites", "web01\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(home.path(".local/state/sessmux")).unwrap();
    symlink(&real, home.path(".local/state/sessmux/favourites")).unwrap();
    Bookmarks::set_favourites(&catalog(&home), &["db".into()], true).unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), "web01\ndb\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn every_way_of_writing_a_host_can_be_edited() {
    for config in [
        "[hosts]\na = { port = 1 }\nb = { port = 2 }\n",
        "[hosts]\na.port = 1\nb.port = 2\n",
        "hosts = { a = { port = 1 }, b.port = 2 }\n",
        "hosts.a.port = 1\nhosts.b = { port = 2 }",
        "[hosts.'a,b']\nport = 2\n[hosts.a.vars]\nx = 1\n",
    ] {
        let home = Home::new(config, "");
        for line in [
            "set a user=me vars.y=2 port=3",
            "add c port=4",
            "clone a d",
            "remove a",
            "set b name=e",
        ] {
            edit(&catalog(&home), line).unwrap_or_else(|error| panic!("{line}: {error}\n{config}"));
        }
        assert_eq!(home.names(""), "c d e", "{config}");
        assert_eq!((home.host("d").user, home.host("d").port), ("me".into(), 3));
        assert_eq!((home.host("e").address, home.host("e").port), ("b".into(), 2));
    }
}

#[test]
fn what_is_refused_leaves_the_file_alone() {
    let config = format!(
        "{COMMENTED}[hosts.gate]\n[hosts.inner]\njump = \"me@gate\"\n\
         [hosts.'n[1-4]']\nport = 1\n[hosts.'n[4-6]']\nport = 2\n"
    );
    let home = Home::new(&config, "Host laptop\n ProxyCommand nc %h %p\n");
    for (line, fault) in [
        ("add web[05-06]", "web05 is already defined at"),
        ("add laptop", ".ssh/config:1"),
        ("add x;y", "may not contain"),
        ("add x adress=a", "did you mean \"address\""),
        ("add x port=65536", "from 1 to 65535"),
        ("add x address=a:22", "set the port apart"),
        ("add x address={var.none}", "is not defined"),
        ("add x port=1 port=2", "twice"),
        ("set gate jump=inner", "gate"),
        ("set dbb port=1", "did you mean db?"),
        ("set db prot=", "did you mean \"port\""),
        ("set db name=gate", "already defined"),
        ("set web01 name=www", "from a range"),
        ("set web01 address=", "takes address from web[01-05]"),
        ("set gate name=door", "inner jumps through gate"),
        ("remove gate", "inner jumps through gate"),
        ("remove laptop", "comes from ssh_config"),
        ("remove n[1-2]", "would change n4"),
        ("clone laptop x", "ProxyCommand"),
    ] {
        let error = edit(&catalog(&home), line).err().unwrap_or_else(|| panic!("{line} worked"));
        assert_says(&error.to_string(), &[fault]);
        assert_eq!(text(&home), config, "{line}");
    }
}

#[test]
fn a_change_made_meanwhile_is_kept_or_stops_the_edit() {
    let home = Home::new(COMMENTED, "");
    let seen = catalog(&home);
    let theirs = COMMENTED.replace("2200", "2201") + "[hosts.new]\n";
    home.write(CONFIG, &theirs);
    for line in ["set db port=1", "remove db", "clone db x", "add new"] {
        assert!(edit(&seen, line).is_err(), "{line}");
        assert_eq!(text(&home), theirs);
    }
    assert_says(&seen.confirm(&["db".into()]).unwrap_err().to_string(), &["db has changed"]);
    assert!(seen.confirm(&["new".into()]).is_err() && seen.confirm(&["web01".into()]).is_ok());
    edit(&seen, "set db address=192.0.2.2").unwrap();
    assert_eq!(text(&home), theirs.replace("192.0.2.1", "192.0.2.2"));
}

#[test]
fn edits_go_to_the_file_that_defines_the_host_through_links() {
    let main = "[defaults]\nprotocol = 'local'\n";
    let home = Home::new(main, "Host laptop\n HostName 192.0.2.9\n Port 2209\n");
    let real = home.write("dotfiles/web.toml", "[hosts.'web[1-2]']\ntags = 'a'\n");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(home.path(".config/sessmux/conf.d")).unwrap();
    symlink(&real, home.path(".config/sessmux/conf.d/web.toml")).unwrap();
    for line in ["set web1 tags=b", "clone web1 web3"] {
        edit(&catalog(&home), line).unwrap();
    }
    assert_eq!(text(&home), main);
    assert_says(&fs::read_to_string(&real).unwrap(), &["[hosts.web3]\ntags = [\"b\", 'a']"]);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);

    for line in ["set laptop group=home", "clone laptop twin"] {
        edit(&catalog(&home), line).unwrap();
    }
    for host in ["laptop", "twin"].map(|name| home.host(name)) {
        assert_eq!(
            (&*host.address, host.port, host.group.as_deref()),
            ("192.0.2.9", 2209, Some("home"))
        );
    }
    assert_says(&edit(&catalog(&home), "remove laptop").unwrap().warnings[0], &["still a host"]);
}

#[test]
fn bookmarks_follow_a_rename_and_never_turn_a_deleted_host_into_an_address() {
    let home = Home::new(COMMENTED, "");
    Bookmarks::set_favourites(&catalog(&home), &["db".into(), "web01".into()], true).unwrap();
    Bookmarks::note_opened(&home.environment, &home.list("db web01").hosts);
    Bookmarks::note_opened(&home.environment, &home.list("me@192.0.2.7").hosts);
    edit(&catalog(&home), "set db name=pg").unwrap();
    let bookmarks = Bookmarks::read(&edit(&catalog(&home), "remove web01").unwrap().catalog);
    assert_eq!(Vec::from_iter(bookmarks.favourites), ["pg"]);
    assert_eq!(bookmarks.recent, ["me@192.0.2.7", "pg"]);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_list_of_any_layout_takes_its_new_items(
        gaps in prop::collection::vec(prop::sample::select(&["", " ", "\n", " # c\n ", "\n# d\n"][..]), 8),
        tags in prop::collection::vec("[a-e]", 1..5),
    ) {
        let items = ["'a'", ",", "'b'", ",", "'c'", ",", "'d'", "]"];
        let list: String = gaps.iter().zip(items).flat_map(|(gap, item)| [*gap, item]).collect();
        let home = Home::new(&format!("[hosts.a]\ntags = [{list}\n"), "");
        let edited = edit(&catalog(&home), &format!("set a tags={}", tags.join(","))).unwrap();
        prop_assert_eq!(&edited.catalog.written("a", false).unwrap()[0].1, &Some(tags.join(", ")));
    }

    #[test]
    fn any_edits_leave_the_hosts_that_a_model_has(edits in prop::collection::vec((0..3, 1..7, 1..9_u16), 1..8)) {
        let home = Home::new("# top\n[hosts.'h[1-4]']\nport = 22\n", "");
        let mut model = std::collections::BTreeMap::from_iter((1..5).map(|it| (format!("h{it}"), 22)));
        for (verb, number, port) in edits {
            let (verb, name) = (["add", "set", "remove"][verb as usize], format!("h{number}"));
            if edit(&catalog(&home), &format!("{verb} {name} port={port}")).is_ok() {
                let old = if verb == "remove" { model.remove(&name) } else { model.insert(name, port) };
                prop_assert_eq!(old.is_none(), verb == "add");
            }
            let hosts = home.list("").hosts.into_iter().map(|host| (host.name, host.port));
            prop_assert_eq!(&std::collections::BTreeMap::from_iter(hosts), &model);
            prop_assert!(text(&home).starts_with("# top\n"));
        }
    }
}
