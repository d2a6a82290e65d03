use super::*;

/// The number of each screen's group. Host `n` is `web{n}` at `10.0.0.{n}`.
fn grouped(screens: &[&str], masks: &[&str]) -> Vec<usize> {
    let masks: Vec<_> = masks.iter().map(|mask| Regex::new(mask).unwrap()).collect();
    let digest = |(screen, number): (&&str, usize)| {
        let lines = screen.lines().map(|line| (line.into(), 0..0)).collect();
        Digest::new(
            State::Live,
            None,
            lines,
            vec![format!("web{number}"), format!("10.0.0.{number}")],
            &masks,
        )
    };
    let digests: Vec<_> = screens.iter().zip(1..).map(digest).collect();
    let mut tally = Tally::default();
    digests.iter().for_each(|digest| tally.add(digest));
    let keys: Vec<_> = digests.iter().map(|digest| digest.key(&tally)).collect();
    keys.iter().map(|key| keys.iter().position(|own| own == key).unwrap()).collect()
}

#[test]
fn a_hosts_own_names_and_the_masks_make_no_difference() {
    let screens = [
        "me@web1:~$ id\nweb1   10.0.0.1 at 12:01\nme@web1:~$",
        "me@ip-9.lan:~$ id\nip-9 10.0.0.2 at 12:02\nme@ip-9.lan:~$",
        "me@web3:~$ id\nweb30 10.0.0.3 at 12:03\nme@web3:~$",
    ];
    assert_eq!(grouped(&screens, &[r"\d\d:\d\d"]), [0, 0, 2]);
    assert_eq!(grouped(&screens, &[]), [0, 1, 2]);
    assert_eq!(
        grouped(&["core-a#sh\n ok\ncore-a#", "edge#sh\n ok\nedge#", "edge#sh\n  ok\nedge#"], &[]),
        [0, 0, 2]
    );
}

#[test]
fn one_hosts_name_on_every_screen_splits_nothing_and_hides_nothing() {
    let screens = [
        "web1$ ask web1\nleader web1",
        "web2$ ask web1\nleader web1",
        "web3$ ask web1\nleader web3",
    ];
    assert_eq!(grouped(&screens, &[]), [0, 0, 2]);
}

#[test]
fn a_banner_that_overtook_the_command_splits_nothing() {
    let screens = [
        "web1$ ls\na\nweb1$",
        "ls\nLast login: today\nweb2$ ls\na\nweb2$",
        "Sure? y\nfailed\nweb3$",
    ];
    assert_eq!(grouped(&screens, &[]), [0, 0, 2]);
}
