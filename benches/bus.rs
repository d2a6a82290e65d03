//! What it costs to hand a session's output to its subscribers.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use sessmux_core::Output;
use tokio::task::JoinSet;

/// What one read of a busy pty gives.
const READ: [u8; 4096] = [b'x'; 4096];
const READS: usize = 1024;

async fn publish_to(subscribers: usize) {
    let (output, mut readers) = (Output::default(), JoinSet::new());
    for mut subscription in (0..subscribers).map(|_| output.subscribe()) {
        readers.spawn(async move {
            let mut total = 0;
            while let Ok(chunk) = subscription.next().await {
                total += chunk.len();
            }
            assert_eq!(total, READ.len() * READS);
        });
    }
    for _ in 0..READS {
        output.publish(std::hint::black_box(&READ)).await;
    }
    output.close();
    readers.join_all().await;
}

fn fan_out(criterion: &mut Criterion) {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .enable_time()
        .build()
        .unwrap();
    let mut group = criterion.benchmark_group("bus");
    group.throughput(Throughput::Bytes((READ.len() * READS) as u64));
    for subscribers in [0, 1, 4, 64] {
        group.bench_function(BenchmarkId::new("subscribers", subscribers), |bencher| {
            bencher.iter(|| runtime.block_on(runtime.spawn(publish_to(subscribers))).unwrap());
        });
    }
}

criterion_group!(benches, fan_out);
criterion_main!(benches);
