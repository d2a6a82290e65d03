use sessmux_harness::Sshd;

use crate::user::{PROMPT, User, assert_has};

#[test]
fn a_host_of_ansible_inventory_is_reached_through_its_jump_host() {
    let user = User::new();
    let key = user.key();
    let [gate, inner] = [(); 2].map(|()| Sshd::builder().authorize(&key).start());
    user.append(".ssh/known_hosts", &(gate.known_hosts_line() + &inner.known_hosts_line()));
    let line = |name: &str| {
        format!(
            "[app]\n{name} ansible_host=127.0.0.1 ansible_port={} ansible_user={} \
             ansible_ssh_common_args='-J {{{{ ansible_user }}}}@127.0.0.1:{}'\n",
            inner.port(),
            Sshd::USER,
            gate.port()
        )
    };
    user.home.write("inventory", line("app1"));
    user.config("[sources.site]\ncommand = 'LC_ALL=C.UTF-8 ansible-inventory -i ~/inventory --list'\ncache = '1h'\ntimeout = '5m'\n");
    assert_eq!(user.run(&["exec", "@app", "--", "echo pong"]), "app1: pong\n");
    assert_has(&gate.log(), &["Accepted publickey"]);

    user.home.write("inventory", line("app2"));
    assert_eq!(user.run(&["hosts"]), "app1\n");
    assert_eq!(user.run(&["hosts", "--refresh"]), "app2\n");
}

#[test]
fn local_panes_and_attaching_run_no_source() {
    let user = User::new();
    user.config("[sources.cloud]\ncommand = 'touch ~/ran; echo token expired >&2; exit 3'\n");
    user.run(&["new", "-d"]);
    user.terminal(&["attach"]).wait_for(PROMPT.trim_end());
    assert!(!user.home.path().join("ran").exists());
    assert_has(&user.fail(2, &["hosts", "--refresh"]), &["source cloud", "token expired"]);
}
