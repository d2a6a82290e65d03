//! What it costs to hand a session's output to its subscribers.

use criterion::Criterion;
use sessmux_core::Output;
use tokio::task::JoinSet;

use crate::fixture::{MIB, ONE_MIB, READ_BYTES, RUNTIME, bench};

pub(crate) fn add(criterion: &mut Criterion) {
    for subscribers in [0, 1, 10, 100, 1000] {
        let id = format!("bus/subscribers/{subscribers}");
        bench(
            criterion,
            &id,
            ONE_MIB,
            || [b'x'; READ_BYTES],
            |bencher, read| {
                bencher
                    .iter(|| RUNTIME.block_on(tokio::spawn(publish(*read, subscribers))).unwrap());
            },
        );
    }
}

async fn publish(read: [u8; READ_BYTES], subscribers: usize) {
    let (output, mut readers) = (Output::default(), JoinSet::new());
    for mut subscription in (0..subscribers).map(|_| output.subscribe()) {
        readers.spawn(async move {
            let mut total = 0;
            while let Ok(chunk) = subscription.next().await {
                total += chunk.len();
            }
            assert_eq!(total, MIB);
        });
    }
    for _ in 0..MIB / READ_BYTES {
        output.publish(std::hint::black_box(&read)).await;
    }
    output.close();
    readers.join_all().await;
}
