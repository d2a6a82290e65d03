//! Expect rules, macros and masks.

use super::{FILE, SAMPLE, home_with, import};
use crate::home::assert_says;

/// The second rule has this pattern, since Ásbrú does not wait for that of the first.
fn with_pattern(pattern: &str) -> super::Imported {
    import("", &format!("expect: [{{ send: a }}, {{ expect: '{pattern}', send: b }}]"))
}

#[test]
fn rules_macros_and_hooks_of_the_sample_come_over() {
    assert_says(
        &home_with(SAMPLE).import("asbru", FILE).toml,
        &[
            r#"send = "sudo -i\r", timeout = 40, on_timeout = "close" },
  { expect = '\[sudo\] password for', password = true, timeout = 5, on_timeout = 3 },
  { expect = "#,
            r#"send = "cd {var.v0}\r", timeout = 5, on_timeout = "close" }"#,
            r#"vars = { v0 = "/srv/shop" }"#,
            r#"{ expect = "switch1[>#].*$", send = "enable\r", timeout = 30,"#,
            r#"send = "tail -f {var.v0}/log/{ask.File (access, error)}.log\r""#,
            "[macros.disk-space]\nsend = \"df -h\\r\"",
            "[macros.type-password]\nsteps = [\n  { password = true },",
            "before = [\"knock {address} 7000\"]",
            "{ run = \"vpn-down\", confirm = true }",
        ],
    );
}

#[test]
fn jumps_keep_their_targets_around_a_rule_that_is_off() {
    let imported = import(
        "",
        "expect: [{ send: a, on_match: 3 }, { expect: off, active: 0 },
         { expect: end, send: never, on_match: -2, on_fail: -2 },
         { expect: c, send: c, return: '', on_match: 1, on_fail: 9 }]",
    );
    assert_says(
        &imported.toml,
        &[
            r#"send = "a\r", on_match = 3,"#,
            r#"{ expect = "end", on_match = "stop", timeout = 60, on_timeout = "stop" }"#,
            r#"{ expect = "c", send = "c", on_match = 2, timeout = 60, on_timeout = "stop" }"#,
        ],
    );
    assert_says(&imported.report, &["expect rules that are switched off"]);
}

#[test]
fn each_pattern_that_cannot_be_used_is_named_and_no_part_of_its_list_runs() {
    let imported = home_with(SAMPLE).import("asbru", FILE);
    assert_says(&imported.report, &["`(?<!config)#`", r"`(\w)\1>`"]);
    assert!(!imported.toml.contains("show clock"));
    for (pattern, why) in [
        ("a(?=b)", "look-around"),
        (r"(a)\g{-1}", "back-reference"),
        ("a++b", "possessive"),
        (r"\e\[0m", "escape sequences"),
        ("(?>a)", "cannot be used"),
        ("[a", "not closed"),
        (r"(\w{1000}){1000}", "too large"),
    ] {
        let imported = with_pattern(pattern);
        assert_says(&imported.report, &[&format!("`{pattern}`"), why]);
        assert!(!imported.toml.contains("login"));
    }
}

#[test]
fn patterns_mean_what_they_do_in_perl() {
    for (perl, text, other) in [
        (r"^go\r\n", "x\ngo\n", "ago\n"),
        (r"\<ok\>", "<ok>", "ok"),
        (r"a{b}", "a{b}", "ab"),
        (r"x[\w-.[]y", "x[y", "x+y"),
        (r"to\h<IP>", "to 192.0.2.1", "to\n192.0.2.1"),
    ] {
        let toml: toml_edit::DocumentMut = with_pattern(perl).toml.parse().unwrap();
        let ours = toml["hosts"]["a"]["login"][1]["expect"].as_str().unwrap();
        let regex = regex::Regex::new(ours).unwrap();
        assert!(regex.is_match(text) && !regex.is_match(other), "{perl} became {ours}");
    }
}

#[test]
fn rules_that_go_on_to_another_machine_are_pointed_out() {
    let report = |send| import("", &format!("expect: [{{ send: '{send}' }}]")).report;
    assert_says(&report("cd; ssh inner"), &["a: its expect rules log in to a further machine"]);
    assert!(!report("systemctl status ssh now").contains("further"));
}

#[test]
fn masks_become_fields_and_other_text_stays_text() {
    let toml = |text| import("", &format!("user: me, macros: [{{ txt: '{text}' }}]")).toml;
    assert_says(
        &toml("<USER>@<IP> <ENV:LANG> <ASK:1>"),
        &["{user}@{address} {env.LANG} {ask.Value 1}"],
    );
    assert_says(&toml("echo {name} <b> <DATE_Y>-<DATE_M>-<DATE_D>"), &["echo {{name}} <b> {date}"]);
    let lost = import("", "macros: [{ txt: 'ls <PIPE:sort>', description: Sorted }]");
    assert_says(&lost.report, &["the macro \"Sorted\", as <PIPE> has no equivalent"]);
}
