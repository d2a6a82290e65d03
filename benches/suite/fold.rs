//! Grouping the screens of a cluster from nothing, as `sessmux groups` does.

use criterion::{Criterion, Throughput};
use sessmux_harness::{Flood, wait_until};

use crate::fixture::{Server, bench};

/// A tenth of the hosts differ in one line, and all in their own names.
const SCRIPT: &str = r#"while printf 'root@%s:~# ' $1; read _; do
    cat text; case $1 in *0) echo disk full;; *) echo disk fine;; esac
done"#;

pub(crate) fn add(criterion: &mut Criterion) {
    for hosts in [10, 100, 1000] {
        let (id, throughput) = (format!("fold/hosts/{hosts}"), Throughput::Elements(hosts));
        bench(
            criterion,
            &id,
            throughput,
            || cluster(hosts),
            |bencher, server| {
                let groups = Server::parse(&["groups"]);
                bencher.iter(|| server.run(groups.clone()).output);
            },
        );
    }
}

fn cluster(hosts: u64) -> Server {
    let server = Server::new();
    server.home.write("text", Flood::Plain.lines(40, "\n"));
    server.home.write("script", SCRIPT);
    let config = format!(
        "[hosts.'web[1-{hosts}]']\nprotocol = 'command'\ncommand = ['sh', 'script', '{{name}}']\n"
    );
    server.home.write(".config/sessmux/config.toml", config);
    server.run(Server::parse(&["cluster", "-d", "web*"]));
    wait_for_groups(&server, &["root@"]);
    server.run(Server::parse(&["send", "-t", "web1", "--broadcast", "--enter", "check"]));
    wait_for_groups(&server, &["disk fine\nroot@", "disk full\nroot@"]);
    server
}

/// Until there is one group for each text, and no other.
fn wait_for_groups(server: &Server, texts: &[&str]) {
    wait_until("the groups", || {
        let groups = server.run(Server::parse(&["groups"])).output;
        groups.lines().filter(|line| line.starts_with("── ")).count() == texts.len()
            && texts.iter().all(|text| groups.contains(text))
    });
}
