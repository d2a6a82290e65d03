use std::time::Duration;

use sessmux_harness::{Home, Keepass};

use super::*;

#[tokio::test]
async fn the_contents_are_dropped_by_a_lock_and_by_the_timer_alone() {
    let home = Home::new();
    let mut vault = Vault::new("work", Keepass::create(&home, Some("pw"), None, "").path().into());
    vault.password = Some(SecretSource::Plain(Secret::new("pw".into())));
    let vaults = Vaults::default();
    let open = async |vault: &Vault| {
        let (vault, environment) = (Arc::new(vault.clone()), Environment::default());
        let contents = vaults.open(&vault, &environment, &Dialogue::unattended(), || ()).await;
        Arc::downgrade(&contents.unwrap())
    };
    let contents = open(&vault).await;
    assert!(contents.ptr_eq(&open(&vault).await) && contents.strong_count() > 0);
    vaults.lock();
    assert_eq!(contents.strong_count(), 0);

    vault.lock_after = Duration::from_millis(100);
    let contents = open(&vault).await;
    assert!(contents.strong_count() > 0);
    let dropped = async {
        while contents.strong_count() > 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), dropped).await.unwrap();
}
