mod live;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use proptest::prelude::*;
use serde_json::Value;
use sessmux_inventory::Import;

use crate::home::{Home, assert_says, seeded};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/ansible");
const INI: &str = include_str!("../../samples/ansible/hosts.ini");
const YAML: &str = include_str!("../../samples/ansible/hosts.yml");

fn home_with(files: &[(&str, &str)]) -> Home {
    let home = Home::new("", "");
    files.iter().for_each(|(path, text)| _ = home.write(path, text));
    home
}

/// The `hosts` table of an import.
fn tables(home: &Home, path: &str) -> Value {
    toml::from_str::<Value>(&home.import("ansible", path).toml).unwrap()["hosts"].take()
}

/// What the real `ansible-inventory --list` prints.
fn listed(path: &str, more: &[&str]) -> String {
    let home = Home::new("", "");
    let mut command = Command::new("ansible-inventory");
    command.args(["--list", "-i", path]).args(more).current_dir(home.path(""));
    let output = command.env("HOME", home.path("")).env("LC_ALL", "C.UTF-8").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn ini_and_yaml_give_the_same_hosts() {
    let windows = format!("\u{feff}{}", INI.replace('\n', "\r\n"));
    let home = home_with(&[("hosts", INI)]);
    let expected = tables(&home, "hosts");
    assert_eq!(tables(&home_with(&[("hosts", YAML)]), "hosts"), expected);
    assert_eq!(tables(&home_with(&[("hosts", &windows)]), "hosts"), expected);
    assert_eq!(tables(&home_with(&[("hosts", &INI.replace('\n', "\r"))]), "hosts"), expected);
    assert_eq!(
        home.names("@prod/web"),
        "canary web01.example.com web02.example.com web03.example.com"
    );
    let db = home.host("db-b");
    assert_eq!((&*db.address, db.port, &*db.user), ("db-b.example.net", 2200, "deploy"));
    assert_eq!(
        (db.jump, db.tags),
        (vec!["gate.example.com".into()], vec!["db".into(), "prod".into()])
    );
    assert_eq!(expected["canary"]["vars"]["rack"], "row 4");
    assert_eq!(home.host("mail.example.com").port, 2525);
    let (imported, _) = home_with(&[("hosts", INI)]).import_secrets("ansible", "hosts", None);
    assert_says(&imported.toml, &["keepass = "]);
    assert!(!format!("{imported:?}").contains("hunter2"));
}

#[test]
fn hosts_groups_and_variables_are_those_of_ansible_inventory() {
    let site = format!("{SAMPLES}/site");
    let (ours, json) = (tables(&home_with(&[]), &site), listed(&site, &[]));
    let theirs: Value = serde_json::from_str(&json).unwrap();
    let names = |hosts: &Value| BTreeSet::from_iter(hosts.as_object().unwrap().keys().cloned());
    assert_eq!(names(&ours), names(&theirs["_meta"]["hostvars"]));
    assert_eq!(names(&ours).len(), 19);
    fn holds(all: &Value, group: &str, host: &str) -> bool {
        let list =
            |key: &str| all[group][key].as_array().into_iter().flatten().flat_map(Value::as_str);
        list("hosts").any(|it| it == host) || list("children").any(|it| holds(all, it, host))
    }
    for name in names(&ours) {
        let (host, mut vars) = (&ours[&name], theirs["_meta"]["hostvars"][&name].clone());
        for (key, var) in
            [("address", "ansible_ssh_host"), ("port", "ansible_port"), ("user", "ansible_user")]
        {
            let value = vars.as_object_mut().unwrap().remove(var).unwrap_or_default();
            assert_eq!(
                host[key].to_string().replace('"', ""),
                value.to_string().replace('"', ""),
                "{name}"
            );
        }
        assert_eq!(host["vars"], vars, "{name}");
        let groups = names(&theirs).into_iter().filter(|it| !["all", "ungrouped"].contains(&&**it));
        let groups = Vec::from_iter(groups.filter(|it| holds(&theirs, it, &name)).map(Value::from));
        assert_eq!(host["tags"].as_array().cloned().unwrap_or_default(), groups, "{name}");
    }
    assert_eq!(tables(&home_with(&[("list.json", &json)]), "list.json"), ours);
    assert_eq!(tables(&home_with(&[("list", &listed(&site, &["--yaml"]))]), "list"), ours);
}

#[test]
fn what_decides_an_address_or_a_route_must_be_known() {
    let inventory = "all:\n  hosts:
    gate: {ansible_host: 192.0.2.1, ansible_ssh_args: -J gate}
    behind: {ansible_ssh_common_args: \"-J me@{{ hostvars['gate'].ansible_host }}\"}
    nested: {net: {ip: 192.0.2.3}, ansible_host: '{{ net.ip }}', ansible_user: '{{ a | b }}'}
    filtered: {ansible_host: '{{ ip | default(1) }}'}
    sealed: {ansible_host: !vault abc}
    lacking: {ansible_ssh_extra_args: '-J {{ nowhere }}'}
    looped: {ansible_port: '{{ ansible_port }}'}
    tunnelled: {ansible_ssh_common_args: '-o ProxyCommand=\"cloud tunnel %h\"'}
    boxed: {ansible_connection: community.docker.docker}
    router: {ansible_connection: local}
    localhost: {ansible_connection: local}
    hidden:\n";
    let home = home_with(&[
        ("hosts.yml", inventory),
        ("host_vars/hidden", "$ANSIBLE_VAULT;1.1;AES256\n00"),
    ]);
    let report = home.import("ansible", "hosts.yml").report;
    assert_eq!(home.names(""), "behind gate localhost nested");
    assert_eq!(home.host("behind").jump, ["me@192.0.2.1"]);
    assert!(home.host("gate").jump.is_empty());
    assert_eq!(home.host("nested").address, "192.0.2.3");
    assert_says(
        &report,
        &[
            "nested: ansible_user uses Jinja",
            "sealed: ansible_host is encrypted",
            "100 references",
            "8 not imported",
        ],
    );
}

#[test]
fn a_route_in_ansible_cfg_or_in_ssh_config_for_the_address_comes_over() {
    let home = home_with(&[
        (
            "inventory/hosts",
            "[app]\napp1\n[db]\ndb1 ansible_host=192.0.2.5 ansible_ssh_args=-C\ndb2 ansible_host=192.0.2.66 ansible_ssh_args=-C\n",
        ),
        (
            "ansible.cfg",
            "[defaults]\nremote_user = ops\n[ssh_connection]\nssh_args = -C\n  -J gate\n",
        ),
        ("group_vars/app.yml", "ansible_private_key_file: keys/app"),
        ("keys/app", ""),
        (
            ".ssh/config",
            "Host 192.0.2.66\n ProxyCommand cloud %h\nHost 192.0.2.*\n ProxyJump inner\n",
        ),
    ]);
    assert_says(&home.import("ansible", "inventory").report, &["db2: its proxy command"]);
    let app = home.host("app1");
    assert_eq!((&*app.user, app.jump), ("ops", vec!["gate".into()]));
    assert_eq!(app.ssh.identity_files, [home.path("keys/app").canonicalize().unwrap()]);
    assert_eq!(home.host("db1").jump, ["inner"]);
}

#[test]
fn no_secret_reaches_vars_or_the_report() {
    let inventory = "web1 ansible_password='{{ word }}' word=hunter2 copy=xhunter2 dbPassword=hunter3 \
        ansible_become_pass=hunter4 link='{{ dbPassword }}!' url=pg://me:hunter5@db aws_key=hunter6 \
        blob=hunter7hunter7hunter7hunter7 snmp_community=hunter8 rack=a1 use_password=False\n\
        web2 hunter9\nweb3 ansible_password='hunter0\nansible_password=hunter1\n";
    let home = home_with(&[("hosts", inventory)]);
    let imported = home.import("ansible", "hosts");
    assert!(!format!("{imported:?}").contains("hunter"), "{imported:?}");
    assert_says(&imported.toml, &["vars = { rack = \"a1\", use_password = false }"]);
    assert_says(&imported.report, &["may be secrets: aws_key", "hosts:2", "hosts:3", "hosts:4"]);
}

#[test]
fn a_file_that_cannot_be_trusted_to_mean_what_it_says_is_refused() {
    let chain = String::from_iter((0..70).map(|n| format!("[g{n}:children]\ng{}\n", n + 1)));
    let wide = String::from_iter((0..99).map(|n| format!(" v{n}=1")));
    for (text, parts) in [
        ("a\nweb[0:99999999999]\n", &["hosts:2", "100000 hosts"][..]),
        ("r[1:999]n[1:999]\n", &["100000 hosts"]),
        (&format!("web[1:99999]{wide}\n"), &["5,000,000"]),
        ("[web servers]\na\n", &["hosts:1", "no section"]),
        ("[web\na\n", &["hosts:1", "no section"]),
        ("[web]\na\n[wbe:vars]\nx=1\n", &["hosts:3", "no group \"wbe\""]),
        ("[a:children]\nb\n[b:children]\na\n", &["its own children"]),
        (&format!("{chain}[g70]\na\n"), &["limit of 64"]),
        ("plugin: amazon.aws.aws_ec2\n", &["ansible-inventory --list"]),
        ("#!/bin/sh\necho\n", &["ansible-inventory --list"]),
        ("- hosts: all\n", &["no inventory"]),
        ("{\"web\": {\"hosts\": [\"a\",", &["hosts:1", "ends too soon"]),
    ] {
        assert_says(&home_with(&[("hosts", text)]).import_error("ansible", "hosts"), parts);
    }
}

#[test]
fn a_slip_of_the_pen_costs_no_host_its_route() {
    let ini = "a\n[all:vars]\nansible_ssh_common_args=-C # slow\nansible_ssh_extra_args=-J gate\n";
    assert_eq!(tables(&home_with(&[("hosts", ini)]), "hosts")["a"]["jump"][0], "gate");

    let yaml = "all:\n  hosts:\n    a:\n    ansible_ssh_args: -J gate\n    ansible_node:\n";
    let home = home_with(&[("hosts", yaml)]);
    assert_says(&home.import("ansible", "hosts").report, &["a: ansible_ssh_args stands beside it"]);
    assert_eq!(home.names(""), "ansible_node");
}

#[test]
fn an_explosion_of_aliases_is_refused() {
    let level = |n: usize| format!("g{n}: &g{n} [{}]\n", format!("*g{},", n - 1).repeat(9));
    let text = format!("g0: &g0 [a]\n{}", String::from_iter((1..30).map(level)));
    let error = home_with(&[("hosts.yml", &text)]).import_error("ansible", "hosts.yml");
    assert_says(&error, &["aliases", "limit of 1,000,000"]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_mangled_inventory_is_imported_or_refused(
        sample in prop::sample::select(vec![INI, YAML, r#"{"a": {"hosts": ["b"]}, "_meta": {"hostvars": {"b": {"c": 1}}}}"#]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize, r##"[\[\]{}:='"#\\ \n0aé*&!-]{0,4}"##), 1..6),
    ) {
        let mut text = Vec::from_iter(sample.chars());
        for (at, length, new) in edits {
            let at = at.index(text.len());
            text.splice(at..text.len().min(at + length), new.chars());
        }
        let home = home_with(&[("hosts", &String::from_iter(text))]);
        if let Ok(prepared) = Import::new("ansible", Path::new("hosts")).prepare(&home.environment, &|_| None) {
            home.write(crate::home::CONFIG, prepared.text());
            home.load().unwrap().check().unwrap();
        }
    }
}
