//! Completions and man pages.

use std::path::Path;
use std::process::Command;

use crate::user::{PROGRAM, User, assert_has};

fn user_with_hosts() -> User {
    let mut user = User::new();
    user.config("[hosts.webshop]\ngroup = 'prod/eu'\ntags = ['nginx']\n");
    user.home.write(".ssh/config", "Match exec \"touch ~/ran\"\nPort 1\nHost database\n");
    let folder = Path::new(PROGRAM).parent().unwrap().display();
    user.set("PATH", &format!("{folder}:{}", std::env::var("PATH").unwrap()));
    user
}

/// Presses Tab after each text, and has the shell print the words that it then has.
fn completes(shell: &[&str], set_up: &str) {
    let user = user_with_hosts();
    user.home.write("odd name;$(x).txt", "");
    user.home.write("other.toml", "[hosts.elsewhere]\n");
    // It also keeps fish from reading every man page in the background.
    user.home.write(".local/share/fish/generated_completions/none", "");
    user.run(&["new", "-d", "-s", "morning"]);
    let terminal = user.terminal_of(shell, 100, 60);
    terminal.send(format!("{set_up}; printf 'set%s\\n' up\r"));
    terminal.wait_for("setup");
    for (typed, after, words) in [
        ("clus", "", "<cluster>"),
        ("cluster webs", "", "<webshop>"),
        ("exec --gath", "", "<--gather>"),
        ("exec -x data", "", "<-x><database>"),
        ("connect @ngi", "", "<@nginx>"),
        ("connect @prod/", "", "<@prod/eu>"),
        ("connect database,root@webs", "", "<database,root@webshop>"),
        ("cp webs", "a", "<webshop:a>"),
        ("cp odd", "", "<odd name;$(x).txt>"),
        ("attach morn", "", "<morning>"),
        ("--config other.toml trace else", "", "<elsewhere>"),
    ] {
        terminal.send(format!("sessmux {typed}\t{after}\x01printf '<%s>' \x05; echo\r"));
        terminal.wait_for(words);
    }
    assert_has(&user.run(&["hosts"]), &["database"]);
    assert!(!user.home.path().join("ran").exists());
}

#[test]
fn bash_completes_hosts() {
    completes(&["bash", "--norc"], "source <(sessmux completions bash)");
}

#[test]
fn zsh_completes_hosts() {
    let set_up = "mkdir f; sessmux completions zsh >f/_sessmux; fpath+=(~/f); bindkey -e; \
                  autoload compinit; compinit -u";
    completes(&["zsh", "-f"], set_up);
}

#[test]
fn fish_completes_hosts() {
    completes(&["fish"], "sessmux completions fish | source");
}

#[test]
fn each_command_has_a_man_page_that_groff_takes() {
    let user = User::new();
    let folder = user.home.path().join("man/man1");
    user.run(&["man-pages", folder.to_str().unwrap()]);
    for (page, says) in [
        ("sessmux", "sessmux-cluster(1)"),
        ("sessmux-exec", "--gather"),
        ("sessmux-bench-ciphers", "--compare-openssh"),
    ] {
        let mut groff = Command::new("groff");
        groff
            .args(["-man", "-Kutf8", "-Tlatin1", "-P-cbou", "-rLL=200n"])
            .arg(folder.join(format!("{page}.1")));
        let output = groff.output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        assert_has(&String::from_utf8_lossy(&output.stdout), &[says]);
    }
    assert!(!folder.join("sessmux-server.1").exists());
}
