use sessmux_harness::wait_until;

use super::panel::{Panel, Row, Running, bus_address, start_bus};
use super::{desktop, next_window};
use crate::user::{User, assert_has};

const HOSTS: &str = "[defaults]\nprotocol = 'local'\n[hosts.'web[1-2]']\ngroup = 'prod/eu'\n\
                     [hosts.my_db]\ngroup = 'prod'\n[hosts.tagged]\ntags = 'prod'\n";

fn user(config: &str) -> User {
    let mut user = desktop(config);
    user.set("DBUS_SESSION_BUS_ADDRESS", &bus_address(&user));
    user
}

fn start(user: &User, arguments: &[&str]) -> Running {
    Running(user.command(arguments).spawn().unwrap())
}

fn paths(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.path.as_str()).collect()
}

#[test]
fn the_menu_opens_hosts_groups_and_workspaces_in_windows() {
    let user = user(HOSTS);
    user.home.write(".local/state/sessmux/favourites", "web2\n");
    let _bus = start_bus(&user);
    let (panel, mut tray) = Panel::start(&user, || start(&user, &["tray"]));
    let icons = Vec::<(i32, i32, Vec<u8>)>::try_from(panel.property("IconPixmap")).unwrap();
    assert!(icons.len() > 1 && icons.iter().all(|it| it.2.len() as i32 == 4 * it.0 * it.1));
    assert_eq!(
        paths(&panel.open_menu()),
        [
            "★ web2",
            "prod",
            "prod > eu",
            "prod > eu > web1",
            "prod > eu > web2",
            "prod > eu > All 2 in tabs",
            "prod > eu > All 2 as a cluster",
            "prod > my__db",
            "prod > All 3 in tabs",
            "prod > All 3 as a cluster",
            "tagged",
            "Search hosts…",
            "Local shell",
            "Quit the tray",
        ]
    );
    assert!(!user.socket().exists());

    panel.click("prod > my__db");
    next_window(&user).wait_for("my_db");
    panel.click("prod > All 3 as a cluster");
    next_window(&user).wait_for("BROADCAST 3/3");
    assert_eq!(user.panes("host"), ["my_db", "my_db", "web1", "web2"]);

    user.run(&["save", "-t", "1", "trio"]);
    user.run(&["kill", "1"]);
    panel.click("Running workspaces > 0: my__db");
    next_window(&user).wait_for("my_db");
    for _ in ["opens", "attaches"] {
        panel.click_on(&panel.open_menu_with("Running workspaces"), "Saved workspaces > trio");
        next_window(&user).wait_for("trio");
        assert_eq!(user.panes("workspace"), ["0", "trio", "trio", "trio"]);
    }
    panel.click("Quit the tray");
    assert!(tray.0.wait().unwrap().success());
}

#[test]
fn the_menu_follows_the_config_and_never_dials_a_host_that_has_left_it() {
    let user = user(HOSTS);
    let _bus = start_bus(&user);
    let (panel, _tray) = Panel::start(&user, || start(&user, &["tray"]));
    user.run(&["host", "add", "localhost"]);
    let stale = panel.open_menu();
    user.run(&["host", "remove", "localhost"]);
    panel.click_on(&stale, "localhost");
    wait_until("the icon to tell", || {
        <&str>::try_from(&panel.property("Status")) == Ok("NeedsAttention")
    });
    let rows = panel.open_menu();
    assert_has(&rows[0].path, &["localhost is no longer in the config"]);
    assert!(!paths(&rows).contains(&"localhost") && !user.socket().exists());

    user.config("[hosts.a]\nprot = 1\n");
    assert_has(&paths(&panel.open_menu()).join(" "), &["config.toml:2", "unknown key", "Quit"]);
}

#[test]
fn thousands_of_hosts_and_deep_groups_make_short_menus() {
    let deep = ["g"; 40].join("/");
    let user = user(&format!("{HOSTS}[hosts.'n[1-3000]']\n[hosts.low]\ngroup = '{deep}'\n"));
    let _bus = start_bus(&user);
    let (panel, _tray) = Panel::start(&user, || start(&user, &["tray"]));
    let rows = panel.open_menu();
    assert!(rows.iter().all(|row| row.children <= 30));
    assert!(rows.iter().filter(|row| !row.path.contains(" > ")).count() < 30);
    assert!(rows.iter().any(|row| row.path.ends_with("g/g > low")));
    panel.click_on(&rows, "n901 … n1800 > n1231 … n1260 > n1234");
    next_window(&user).wait_for("n1234");
}

#[test]
fn it_says_what_the_desktop_lacks_or_waits_for_the_panel() {
    let user = user(HOSTS);
    assert_has(&user.fail(1, &["tray"]), &["D-Bus", "DBUS_SESSION_BUS_ADDRESS"]);
    let bus = start_bus(&user);
    assert_has(&user.fail(1, &["tray"]), &["StatusNotifierWatcher", "--wait"]);
    let mut tray = start(&user, &["tray", "--wait"]);
    for _ in ["starts", "starts again"] {
        let (panel, ()) = Panel::start(&user, || ());
        assert!(paths(&panel.open_menu()).contains(&"tagged"));
    }
    drop(bus);
    wait_until("the tray to end with its bus", || tray.0.try_wait().unwrap().is_some());
}
