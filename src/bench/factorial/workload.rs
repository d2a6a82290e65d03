//! The data of a run. Each kind is far longer than zlib's window, so repeating it helps nothing.

use std::fmt::Write;

use bytes::Bytes;
use rand::RngExt;
use rand::rngs::StdRng;

const LENGTH: usize = 256 * 1024;
const PATHS: [&str; 6] = ["/", "/login", "/api/orders", "/api/users", "/static/app.js", "/health"];

/// Lines like those of a web server's log.
pub(super) fn text(random: &mut StdRng) -> Bytes {
    let mut text = String::new();
    while text.len() < LENGTH {
        let (second, [net, host]) = (text.len() / 500, random.random::<[u8; 2]>());
        let path = PATHS[random.random_range(0..PATHS.len())];
        let (length, took) = (random.random_range(200..9000), random.random_range(1..400));
        _ = writeln!(
            text,
            "12:{:02}:{:02} INFO 192.168.{net}.{host} \"GET {path} HTTP/1.1\" 200 {length} {took}ms",
            second / 60,
            second % 60
        );
    }
    text.into()
}

pub(super) fn noise(random: &mut StdRng) -> Bytes {
    (0..LENGTH).map(|_| random.random::<u8>()).collect()
}
