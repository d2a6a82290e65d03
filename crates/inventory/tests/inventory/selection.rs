//! HOSTS arguments.

use crate::home::{Home, assert_says};

fn fleet() -> Home {
    Home::new(
        "hosts.'web[1-2,10]' = { group = 'prod/eu', tags = 'front' }
         hosts.db1 = { group = 'prod', user = 'dba' }
         hosts.cache.tags = 'prod'",
        "Host web3 *.lan",
    )
}

#[test]
fn selects_in_natural_order_without_repeats() {
    let home = fleet();
    for (arguments, names) in [
        ("", "cache db1 web1 web2 web3 web10"),
        ("web* web2", "web1 web2 web3 web10"),
        ("web?,db1", "db1 web1 web2 web3"),
        ("web[1,7]*", "web1 web10"),
        ("web[3-4]", "web3 web4"),
        ("@prod", "cache db1 web1 web2 web10"),
        ("@prod/eu", "web1 web2 web10"),
        ("root@@front -x web1?", "root@web1 root@web2"),
        ("dba@db1 db1 ssh://db1:22 root@db1", "db1 root@db1"),
        ("127.0.0.1:[2201-2202],[::1]:22", "127.0.0.1:2201 127.0.0.1:2202 [::1]:22"),
        ("-x @prod", "web3"),
        ("web[1-3] root@web2 -x web[2-9]", "web1"),
        ("db1 root@db1 -x dba@db1", "root@db1"),
        ("node[1-3] -x *3 node1 db1", "node2"),
    ] {
        assert_eq!(home.names(arguments), names, "{arguments}");
    }
}

#[test]
fn matching_nothing_is_an_error_that_suggests() {
    let home = fleet();
    for (arguments, advice) in [
        ("db1 wbe*", "did you mean web[1-3,10]?"),
        ("@frnot", "did you mean @front?"),
        ("zzz*", "`sessmux hosts`"),
        ("web* -x wbe1", "exclusion \"wbe1\"; did you mean web1?"),
        ("web* -x someone@web1", "by name alone"),
        ("web1 -x web*", "every selected host"),
        ("web1,", "is empty"),
        ("ftp://switch", "ftp:// is not supported"),
        ("a[1-60000] b[1-60000]", "over 100000"),
        ("a[0-1000]*", "over 1000 globs"),
        ("10.0.0.[08-10]", "octal"),
    ] {
        assert_says(&home.error(arguments), &[advice]);
    }
}

#[test]
fn warns_of_a_name_that_is_almost_in_the_inventory() {
    let home = fleet();
    assert_says(
        &home.list("cahce").warnings.concat(),
        &["not in the inventory", "did you mean cache?"],
    );
    assert_eq!(home.list("cache elsewhere.example.com 127.0.0.1").warnings, [""; 0]);
}

#[test]
fn what_the_shell_made_of_a_glob_is_not_dialled() {
    let home = fleet();
    for file in ["web.log", "web1", "web2/index.html"] {
        home.write(file, "");
    }
    assert_says(&home.error("web1 web.log"), &["\"web.log\" is a local file", "quotes"]);
    assert_says(&home.error("web* -x web.log"), &["is a local file"]);
    assert_says(&home.list("web1 web2").warnings.concat(), &["web[1-2]", "quotes"]);
    assert_eq!(home.names("ssh://web.log"), "web.log");
    assert_eq!(home.list("web*").warnings, [""; 0]);
}
