use proptest::prelude::*;

use super::Imported;
use crate::home::{Home, assert_says, seeded};

const SAMPLE: &str = include_str!("../../samples/hosts.csv");

/// With the tables alone as its `toml`.
pub(super) fn tables(mut imported: Imported) -> Imported {
    let lines = imported.toml.lines().skip_while(|line| !line.is_empty());
    imported.toml = Vec::from_iter(lines.filter(|line| !line.is_empty())).join("\n") + "\n";
    imported
}

/// `text` with some of its characters replaced by what parsers trip over.
pub(super) fn mangled(text: &'static str) -> impl Strategy<Value = String> {
    let edit =
        (any::<prop::sample::Index>(), 0..12_usize, "[\"\\\\,;=@:/%#{}\\[\\]. \r\né19-]{0,3}");
    prop::collection::vec(edit, 1..6).prop_map(move |edits| {
        let mut chars = Vec::from_iter(text.chars());
        for (at, length, new) in edits {
            let at = at.index(chars.len() + 1);
            chars.splice(at..chars.len().min(at + length), new.chars());
        }
        chars.into_iter().collect()
    })
}

/// What is written passes `check`, and an error names the file.
pub(super) fn survives(kind: &str, text: &str) {
    let home = Home::new("", "");
    let import = sessmux_inventory::Import::new(kind, &home.write("source", text));
    if let Err(error) = home.try_import(&import, None) {
        assert_says(&error.to_string(), &["source"]);
    }
}

fn import(text: impl AsRef<[u8]>) -> Imported {
    let home = Home::new("", "");
    home.write("hosts.csv", text);
    tables(home.import("csv", "hosts.csv"))
}

fn error(text: &str) -> String {
    let home = Home::new("", "");
    home.write("hosts.csv", text);
    home.import_error("csv", "hosts.csv")
}

fn with_options(options: &str) -> Imported {
    import(format!("name,ssh options\nweb,\"{}\"\n", options.replace('"', "\"\"")))
}

#[test]
fn a_sheet_becomes_hosts() {
    let home = Home::new("", "");
    home.write("hosts.csv", SAMPLE);
    let imported = home.import("csv", "hosts.csv");
    let (gate, db, lab) = (home.host("gate"), home.host("db1"), home.host("lab"));
    assert_eq!((&*gate.address, gate.port, &*gate.user), ("192.0.2.1", 2222, "ann"));
    assert_eq!((db.group.as_deref(), &*db.jump[0]), (Some("prod/eu"), "gate"));
    assert_eq!(lab.jump, ["ops@edge.example.com:2200"]);
    assert_eq!(home.names("@nginx"), "web1");
    assert_says(&imported.toml, &["# Zürich, second floor\n", "vars = { rack = \"B7\" }"]);
    assert!(!imported.toml.contains("s3cret") && !imported.toml.contains("port = 22\n"));
}

#[test]
fn the_way_that_it_was_saved_makes_no_difference() {
    let plain = "name,address,port,tags\nweb1,192.0.2.1,2222,\"a,b\"\ndb1,192.0.2.2,,\n";
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let others = [
        "\u{feff}NAME;IP;SSH Port;Tags\r\nweb1;192.0.2.1;2222.0;a,b\r\n;;;\r\ndb1;192.0.2.2;-;\r\n",
        "Servers\n\nAs of May\t\nTags\tHost name\tIP\tPort\na; b\tweb1\t192.0.2.1\t2222\n\tdb1\t192.0.2.2",
        "Server,,\nname,address,tags\nweb1,192.0.2.1:2222,a b\nname,address,tags\ndb1,192.0.2.2/24\n",
        "sep=^\rname^address^port^tags\rweb1^192.0.2.1^=\"2222\"^a|b^\r# gone\rdb1^192.0.2.2^22^^\r",
        "name, address, port, tags\nweb1, ssh://192.0.2.1, 2222, \"a;b\"\ndb1 , 192.0.2.2 , , \n",
    ];
    let wanted = import(plain).toml;
    assert_says(&wanted, &["port = 2222", "tags = [\"a\", \"b\"]", "[hosts.db1]"]);
    for bytes in others.map(Vec::from).into_iter().chain([utf16]) {
        assert_eq!(import(&bytes).toml, wanted, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn bad_rows_are_named_as_a_spreadsheet_numbers_them() {
    let imported = import(
        "sep=,\nTitle\n\nname,address,port,password,notes\n\
         good,192.0.2.1,,,\"two\nlines\"\n\n\
         port,192.0.2.2,http,,\n\
         slip,192.0.2.3,,hun,ter2,\n\
         quote,192.0.2.4,,\"hun\"ter2,\n\
         number,192000002005,,,\n\
         twice,192.0.2.6:1,2,,\n\
         ,ssh://me:hunter2@192.0.2.7,,,\n",
    );
    assert_says(
        &imported.report,
        &[
            "port (row 6): its port",
            "slip (row 7): it has more cells",
            "quote (row 8): a quote",
            "number (row 9): its address is a number",
            "twice (row 10): it names two ports",
            "row 11: its address: a password",
            "Imported 1 host",
        ],
    );
    assert!(!(imported.report + &imported.toml).contains("ter2"));
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    assert_says(&error("web1,192.0.2.1\n"), &["no header", "name,address"]);
    assert_says(&error("name,notes\na,\"x\nb,\"y\"\n"), &["hosts.csv:2", "row 2 is not closed"]);
    assert_says(&error("name,notes\na,b\nc,\"d\n"), &["hosts.csv:3", "not closed"]);
    assert_says(&error("name,ip,IP\na,b,c\n"), &["two columns"]);
    assert_says(&error(&format!("name\n{}", "a\n".repeat(100_001))), &["100,000 rows"]);
}

#[test]
fn a_route_is_kept_or_the_host_is_refused() {
    let imported = import(
        "name,address,group,jump,Proxy host\n\
         Gate One,192.0.2.1,,,\ninner,192.0.2.2,,gate one,\ndeep,192.0.2.3,,Gate One -> me@x,\n\
         broken,a b,,,\nbehind,192.0.2.4,,broken,\n\
         twin,192.0.2.5,a,,\ntwin,192.0.2.6,b,,\nunsure,192.0.2.7,,twin,\n\
         proxied,192.0.2.8,,,p.example.com\n",
    );
    assert_says(&imported.toml, &["jump = [\"Gate-One\"]", "jump = [\"Gate-One\", \"me@x\"]"]);
    assert_says(&imported.report, &["jump host broken is not", "several rows", "\"Proxy host\""]);
    assert_says(&imported.report, &["deep: its jump host is no row"]);
    assert!(["behind", "unsure", "proxied"].iter().all(|it| !imported.toml.contains(it)));
}

#[test]
fn secrets_stay_out_of_the_text() {
    let imported = import(
        "host,password,Enable secret,SNMP community,notes,old,proxy,SSH_KEY\n\
         a,hunter2-1,hunter2-2,hunter2-3,root pw: hunter2-4,was hunter2-1,\
         socks5://me:hunter2-5@p:1080,-----BEGIN OPENSSH PRIVATE KEY----- hunter2/6\n",
    );
    assert_says(&imported.toml, &["proxy = \"socks5://me@p:1080\"", "proxy_password = { ask"]);
    assert_says(&imported.report, &["\"Enable secret\"", "\"notes\"", "\"old\"", "\"SSH_KEY\""]);
    assert!(!(imported.report + &imported.toml).contains("hunter2"));
}

#[test]
fn any_key_of_a_host_is_a_header() {
    let imported = import(
        "name,protocol,address,Baud,Parity,Forward agent,forward,desktop.size,client,line_delay\n\
         con,Serial,/dev/ttyUSB0,115200,Even,,,,ACME,50ms\n\
         web,SSH2,web,,,yes,L 1:a:2; D 3,,openssh,\n\
         pc,RDP,pc.example.com:3389,,,,,1280x800,,\n",
    );
    assert_says(
        &imported.toml,
        &[
            "baud = 115200\nparity = \"even\"\nvars = { client = \"ACME\" }\nline_delay = \"50ms\"",
            "[hosts.web]\nforward_agent = true\nforward = [\"L 1:a:2\", \"D 3\"]\nclient = \"openssh\"",
            "address = \"pc.example.com\"\ndesktop = { size = \"1280x800\" }",
        ],
    );
}

#[test]
fn the_exports_of_other_managers_are_known() {
    let wanted = "[hosts.web]\naddress = \"192.0.2.1\"\nuser = \"ann\"\ngroup = \"prod/eu\"\n";
    for text in [
        "Groups,Label,Tags,Hostname/IP,Protocol,Port,Username\nprod/eu,web,,192.0.2.1,ssh,22,ann\n",
        "Group,Title,Username,URL,TOTP\nRoot/prod/eu,web,ann,ssh://192.0.2.1,\n\
         Root,bank,ann,https://bank.example.com,\nRoot,pin,ann,,\nRoot/Recycle Bin,old,,ssh://old,\n",
        "Name;Id;Parent;NodeType;Icon;Username;Hostname;Protocol;Port;RDGatewayUsageMethod;\
         RDGatewayHostname;VNCProxyType\nweb;3;2;Connection;SSH;ann;192.0.2.1;SSH2;22;Never;;ProxyNone;\n\
         pc;4;2;Connection;;;192.0.2.2;RDP;3389;Always;rd.example.com;ProxyNone;\n\
         eu;2;1;Container;;;;RDP;3389;;;;\nprod;1;0;Container;;;;RDP;3389;;;;\n",
    ] {
        assert_eq!(import(text).toml, wanted, "{text}");
    }
    let netbox = import("Name,Status,Site,IP Address,Tags\nsw1,Active,Oslo,192.0.2.7/24,core\n");
    assert_says(&netbox.toml, &["address = \"192.0.2.7\"", "status = \"Active\", site = \"Oslo\""]);
    let old =
        import("\"Account\",\"Login Name\",\"Web Site\"\n\"a \\\"b\\\"\",\"ann\",\"192.0.2.1\"\n");
    assert_eq!(old.toml, "[hosts.a-b]\naddress = \"192.0.2.1\"\nuser = \"ann\"\n");
}

#[test]
fn a_row_that_moves_to_another_group_is_the_same_host() {
    let home = Home::new("", "");
    for group in ["test", "prod"] {
        home.write("hosts.csv", format!("name,address,group\nweb,192.0.2.1,{group}\n"));
        home.import("csv", "hosts.csv");
    }
    assert_eq!((home.names("*"), home.names("@prod")), ("web".into(), "web".into()));
}

#[test]
fn ssh_options_become_keys() {
    for (options, keys) in [
        (
            "-ACp2222 -l ann",
            "port = 2222\nuser = \"ann\"\nforward_agent = true\ncompression = true",
        ),
        ("-o 'port 1' -oPort=2 -o \"User = ann\" -A -a -q", "port = 1\nuser = \"ann\""),
        ("-oHostName=%h.example.com", "address = \"web.example.com\""),
        ("-i $HOME/a -oIdentityFile=%d/%r", "identity = [\"~/a\", \"~/{user}\"]"),
        ("-J a,me@b:2", "jump = [\"a\", \"me@b:2\"]"),
        ("-L 1/db/2 -R ::1/3/db/4", "forward = [\"L 1:db:2\", \"R [::1]:3:db:4\"]"),
        ("-L 1:/run/a -o 'LocalForward 2 db:3'", "forward = [\"L 1:/run/a\", \"L 2:db:3\"]"),
        ("-D localhost/1080", "forward = \"D 1080\""),
        ("-oKexAlgorithms=+diffie-hellman-group1-sha1", "legacy = true"),
        ("-o 'ProxyCommand ssh -q -W [%h]:%p -p 2 me@g'", "jump = [\"me@g:2\"]"),
        ("-o 'ProxyCommand=ssh -J a g nc %h %p 2>/dev/null'", "jump = [\"a\", \"g\"]"),
        ("-o 'ProxyCommand=nc -X connect -x p %h %p'", "proxy = \"http://p:3128\""),
        (
            "-o 'ProxyCommand ncat --proxy-type socks5 --proxy p:1 --proxy-auth a@b:c %h %p'",
            "proxy = \"socks5://a%40b@p:1\"\nproxy_password = { ask = true }",
        ),
    ] {
        assert_eq!(with_options(options).toml, format!("[hosts.web]\n{keys}\n"), "{options}");
    }
}

#[test]
fn a_jump_host_with_its_own_key_is_one_host() {
    let command = "ssh -i ~/.ssh/gate -W %h:%p me@gate.example.com";
    let imported = import(format!("name,ProxyCommand\na,{command}\nb,{command}\n"));
    assert_eq!(imported.toml.matches("jump = [\"jump-gate.example.com\"]").count(), 2);
    let gate = "address = \"gate.example.com\"\nuser = \"me\"\nidentity = \"~/.ssh/gate\"";
    assert_eq!(imported.toml.matches(gate).count(), 1);
}

#[test]
fn ssh_options_without_a_match_are_reported() {
    let imported = with_options("-oStrictHostKeyChecking=no -X -oSetEnv=A=hunter2 -i C:/k");
    assert_eq!(imported.toml, "[hosts.web]\n");
    assert_says(&imported.report, &["weaken", "X11", "option SetEnv", "Windows"]);
    assert!(!imported.report.contains("hunter2"));
    for options in [
        "-F other",
        "-C hunter2",
        "–J gate",
        "“-o ProxyJump=gate”",
        "-o ProxyJumpHost=gate",
        "-o 'open",
        "-p",
        "-pw hunter2",
        "-o ProxyCommand=ssh -W %h:%p g",
        "-o 'ProxyCommand sshpass -p hunter2 ssh -W %h:%p g'",
        "-o 'ProxyCommand ssh -W other:22 g'",
        "-o 'ProxyCommand ssh g nc -x p %h %p'",
        "-o 'ProxyCommand ssh -F other -W %h:%p g'",
        "-o 'ProxyCommand ssh -W %h:%p $GATE'",
        "-o 'ProxyCommand nc %h %p'",
    ] {
        let report = with_options(options).report;
        assert!(report.contains("1 not imported") && !report.contains("hunter2"), "{options}");
    }
}

#[test]
fn no_row_quietly_leads_somewhere_else() {
    for header in ["Server Address", "Mgmt IP Address", "SSH Host"] {
        assert_says(
            &import(format!("Hostname,{header}\na,192.0.2.1\n")).toml,
            &["address = \"192.0.2.1\""],
        );
    }
    let unsure = import("Hostname,iLO\na,192.0.2.1\n").report;
    assert_says(&unsure, &["a: its name is dialled; to dial \"iLO\""]);
    let imported = import(
        "name,ip,port,jump,ansible_ssh_common_args\n\
         a,TBD\nb,192.0.2.2,,yes\nc,192.0.2.3,,,-J gate\nd,192.0.2.4,23\nd,192.0.2.4,23\n",
    );
    assert_eq!(
        imported.toml,
        "[hosts.c]\naddress = \"192.0.2.3\"\njump = [\"gate\"]\n\
         [hosts.d]\naddress = \"192.0.2.4\"\nport = 23\n"
    );
    let reasons = ["placeholder", "does not say which", "if it is telnet", "an earlier one: 6"];
    assert_says(&imported.report, &reasons);
}

#[test]
fn a_password_that_is_jotted_into_another_cell_stays_out() {
    let imported = import(
        "name,user,notes\na,root:hunter2\nb,,The password is hunter2\nc,,pw hunter2\n\
         d,admin:port07,Passes traffic to the pin board\n",
    );
    assert!(!format!("{imported:?}").contains("hunter2"), "{imported:?}");
    assert_says(&imported.toml, &["# Passes traffic", "user = \"admin:port07\""]);
    assert_says(&imported.report, &["b,c: its cell in \"notes\"", "a (row 2): its user name"]);
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn mangled_sheets_do_no_harm(text in mangled(SAMPLE)) {
        survives("csv", &text);
    }

    #[test]
    fn mangled_options_do_no_harm(
        options in mangled("-Cp 2 -L 1/a/2 -o 'ProxyCommand ssh -i /k -W %h:%p me@g' -i ~/%r -oUser=a")
    ) {
        survives("csv", &format!("name,ssh options\nweb,\"{}\"\n", options.replace('"', "\"\"")));
    }
}
