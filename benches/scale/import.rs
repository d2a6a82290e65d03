//! Importing many hosts from each kind of source, and listing them.

use std::time::Instant;

use crate::lab::Lab;
use crate::report;

/// What a source says of one host.
struct Host {
    name: String,
    group: String,
    address: String,
}

type Writer = fn(&[Host]) -> String;

const SOURCES: [(&str, &str, Writer); 8] = [
    ("asbru", "asbru.yml", asbru),
    ("ansible", "hosts.ini", ansible_ini),
    ("ansible", "hosts.yml", ansible_yaml),
    ("clusterssh", "clusters", clusterssh),
    ("csv", "hosts.csv", csv),
    ("putty", "putty.reg", putty),
    ("securecrt", "sessions.xml", securecrt),
    ("mremoteng", "confCons.xml", mremoteng),
];
const GROUP_SIZE: usize = 100;

pub(crate) fn measure(count: usize) {
    let hosts = Vec::from_iter((0..count).map(|number| Host {
        name: format!("web{number}"),
        group: format!("rack{}", number / GROUP_SIZE),
        address: format!("web{number}.example.com"),
    }));
    println!("importing {count} hosts");
    for (kind, file, write) in SOURCES {
        let lab = Lab::new(0, true);
        let text = write(&hosts);
        let path = lab.home.write(file, &text).display().to_string();
        let size = text.len() as f64 / f64::from(1 << 20);
        let (seconds, _) = timed(&lab, &["import", kind, &path]);
        report(&format!("{file} ({size:.1} MiB), s"), seconds);
        let mut listings = [(); 5].map(|()| timed(&lab, &["hosts"]));
        listings.sort_by(|a, b| a.0.total_cmp(&b.0));
        assert_eq!(listings[2].1, count);
        report("  listing them, ms", listings[2].0 * 1e3);
    }
    let lab = Lab::new(0, true);
    let path = lab.home.write("hosts.csv", csv(&hosts)).display().to_string();
    let vault = lab.home.path().join("hosts.kdbx").display().to_string();
    report(
        "hosts.csv with --secrets, s",
        timed(&lab, &["import", "csv", &path, "--secrets", &vault]).0,
    );
}

/// Seconds, and the lines printed.
fn timed(lab: &Lab, arguments: &[&str]) -> (f64, usize) {
    let began = Instant::now();
    let output = lab
        .command(arguments)
        .env("SESSMUX_VAULT_PASSWORD", "bench")
        .output()
        .expect("it is built");
    let seconds = began.elapsed().as_secs_f64();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    (seconds, output.stdout.iter().filter(|byte| **byte == b'\n').count())
}

fn each(hosts: &[Host], entry: impl Fn(&Host) -> String) -> String {
    hosts.iter().map(entry).collect()
}

fn by_group(hosts: &[Host], group: impl Fn(&str, &[Host]) -> String) -> String {
    hosts.chunks(GROUP_SIZE).map(|members| group(&members[0].group, members)).collect()
}

/// Ásbrú writes every setting of every connection, set or not.
fn asbru(hosts: &[Host]) -> String {
    const UNSET: &str = "autoreconnect,autossh,description,embed,favourite,jump ip,jump key,jump pass,jump port,\
        jump user,mac,options,passphrase,passphrase user,prepend command,proxy ip,proxy pass,proxy port,proxy user,\
        public key,quote command,remove control chars,save session logs,send slow,send string active,\
        send string txt,startup launch,startup script,startup script name,use prepend command,use proxy,use sudo";
    let unset = String::from_iter(UNSET.split(',').map(|key| format!("    {key}: ''\n")));
    let nodes = by_group(hosts, |group, members| {
        format!("  {group}:\n    _is_group: 1\n    name: {group}\n    parent: __PAC__ROOT__\n")
            + &each(members, |Host { name, address, .. }| {
                format!(
                    "  {name}:\n    name: {name}\n    parent: {group}\n    method: SSH\n    ip: {address}\n    \
                     port: 22\n    user: deploy\n    auth type: userpass\n    pass: of-{name}\n{unset}"
                )
            })
    });
    format!("---\nenvironments:\n{nodes}")
}

fn ansible_ini(hosts: &[Host]) -> String {
    by_group(hosts, |group, members| {
        format!("[{group}:vars]\nansible_user=deploy\n[{group}]\n")
            + &each(members, |Host { name, address, .. }| {
                format!("{name} ansible_host={address}\n")
            })
    })
}

fn ansible_yaml(hosts: &[Host]) -> String {
    by_group(hosts, |group, members| {
        format!("{group}:\n  vars:\n    ansible_user: deploy\n  hosts:\n")
            + &each(members, |Host { name, address, .. }| {
                format!("    {name}:\n      ansible_host: {address}\n")
            })
    })
}

fn clusterssh(hosts: &[Host]) -> String {
    by_group(hosts, |group, members| {
        format!("{group}{}\n", each(members, |host| format!(" deploy@{}", host.address)))
    })
}

fn csv(hosts: &[Host]) -> String {
    String::from("Name,Address,User,Group,Password\n")
        + &each(hosts, |Host { name, group, address }| {
            format!("{name},{address},deploy,{group},of-{name}\n")
        })
}

fn putty(hosts: &[Host]) -> String {
    String::from("Windows Registry Editor Version 5.00\n")
        + &each(hosts, |Host { name, address, .. }| {
            format!(
                "\n[HKEY_CURRENT_USER\\Software\\SimonTatham\\PuTTY\\Sessions\\{name}]\n\"HostName\"=\"{address}\"\n\
                 \"Protocol\"=\"ssh\"\n\"PortNumber\"=dword:00000016\n\"UserName\"=\"deploy\"\n"
            )
        })
}

fn securecrt(hosts: &[Host]) -> String {
    let folders = by_group(hosts, |group, members| {
        let sessions = each(members, |Host { name, address, .. }| {
            format!(
                "<key name=\"{name}\"><dword name=\"Is Session\">1</dword><string name=\"Hostname\">{address}</string>\
                 <string name=\"Protocol Name\">SSH2</string><string name=\"Username\">deploy</string></key>\n"
            )
        });
        format!("<key name=\"{group}\">\n{sessions}</key>\n")
    });
    format!("<VanDyke version=\"3.0\"><key name=\"Sessions\">\n{folders}</key></VanDyke>\n")
}

fn mremoteng(hosts: &[Host]) -> String {
    let folders = by_group(hosts, |group, members| {
        let nodes = each(members, |Host { name, address, .. }| {
            format!(
                "<Node Name=\"{name}\" Type=\"Connection\" Id=\"{name}\" Hostname=\"{address}\" Protocol=\"SSH2\" \
                 Port=\"22\" InheritUsername=\"true\" />\n"
            )
        });
        format!("<Node Name=\"{group}\" Type=\"Container\" Username=\"deploy\">\n{nodes}</Node>\n")
    });
    format!("<Connections Name=\"Connections\" ConfVersion=\"2.7\">\n{folders}</Connections>\n")
}
