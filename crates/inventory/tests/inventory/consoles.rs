use crate::home::{Home, assert_says};

#[test]
fn a_port_is_not_taken_from_another_protocol() {
    let config = "defaults.port = 2200\nhosts.web.port = 2222\nhosts.sw.protocol = 'telnet'
                  hosts.ts = { protocol = 'telnet', port = 2001 }";
    let home = Home::new(config, "Host sw\nHostName sw.lab\nPort 99");
    let ports = ["sw", "ts", "telnet://web", "telnet://other", "ssh://ts", "tcp://ts:7"];
    assert_eq!(ports.map(|name| home.host(name).port), [23, 2001, 23, 23, 2200, 7]);
    assert_eq!(home.host("sw").address, "sw.lab");
    assert_says(&home.error("tcp://web"), &["no usual port", "tcp://web:2001"]);
}

#[test]
fn serial_settings_add_up_and_a_url_selects_itself_again() {
    let config = "defaults = { baud = 300, parity = 'odd' }\ngroups.g.data_bits = 7
        hosts.'c[1-2]' = { protocol = 'serial', address = '/dev/A:{index}', group = 'g', baud = 50 }
        hosts.bare.protocol = 'serial'";
    let home = Home::new(config, "");
    let host = home.host("c2");
    assert_eq!((&*host.address, host.reconnect), ("/dev/A:2", true));
    assert_eq!(
        host.serial.to_string(),
        "baud=50 data_bits=7 parity=odd stop_bits=1 flow_control=none"
    );
    let host = home.host("serial:///dev/ttyS0?dtr=false&baud=115200");
    assert_eq!(host.saved_name(), "serial:///dev/ttyS0?baud=115200&dtr=off");
    assert_eq!(home.host(&host.name), host);
    assert_eq!(home.names("serial:///dev/tty[1-2]"), "serial:///dev/tty1 serial:///dev/tty2");
    assert_says(&home.error("bare"), &["config.toml:4", "needs its device"]);
    assert_says(&home.error("c1:22"), &["serial port"]);
}

#[test]
fn a_bad_value_names_what_would_do() {
    for (setting, advice) in [
        ("encoding = 'klingon'", "gbk"),
        ("encoding = 'utf-16'", "control codes"),
        ("enter = 'nl'", "crlf"),
        ("backspace = 'bs'", "ctrl-h"),
        ("term = 'a b'", "vt100"),
        ("stop_bits = 3", "from 1 to 2"),
        ("parity = 'E'", "even"),
    ] {
        let home = Home::new(&format!("[hosts.a]\n{setting}"), "");
        assert_says(&home.error("a"), &["config.toml:2", advice]);
    }
}
