//! Carrying bytes both ways. Neither direction waits for the other.

use sessmux_transport::{Ending, Link, Reader, Received, Writer};
use tokio::time::Instant;

use super::Session;
use super::outer::COLOR_WAIT;
use super::precedence::PRECEDENCE;
use crate::Output;

/// A session lets other tasks run once it has parsed this much. At 16 KiB, the slowest echoes
/// beside a flood took half as long again.
const TURN: usize = 1 << 10;
/// The most that it parses at once, with its screen locked.
const SLICE: usize = 8 << 10;
/// A program that asks and never reads gets no replies beyond this much waiting input.
const REPLY_LIMIT: usize = 1 << 20;

impl Session {
    pub(super) async fn pump(&self, link: Link, output: &Output) -> Ending {
        let Link { mut reader, mut writer, process, console, .. } = link;
        self.control.lock().process = process;
        self.control.lock().console = console;
        tokio::select! {
            biased;
            () = self.write_input(&mut writer) => Ending::Closed,
            ending = self.read_output(&mut reader, output) => ending,
        }
    }

    async fn read_output(&self, reader: &mut Reader, output: &Output) -> Ending {
        let (mut parsed, mut young_until) = (0, Some(Instant::now() + COLOR_WAIT));
        loop {
            let bytes = match reader.read().await {
                Received::Data(bytes) => bytes,
                Received::Ended(ending) => return ending,
            };
            young_until.take_if(|until| *until <= Instant::now());
            if let Some(until) = young_until {
                self.wait_for_colors(bytes, until).await;
            }
            for slice in bytes.chunks(SLICE) {
                self.in_log(|log| log.write(slice));
                let replies = self.show(slice);
                if !replies.is_empty() {
                    self.reply(replies);
                }
                parsed += slice.len();
                if parsed >= TURN {
                    parsed = 0;
                    self.end_turn().await;
                }
            }
            self.tape.lock().iter_mut().for_each(|tape| tape.hear(bytes));
            output.publish(bytes).await;
        }
    }

    async fn end_turn(&self) {
        match PRECEDENCE.holds(self.id, Instant::now()) {
            Some(until) => tokio::time::sleep_until(until).await,
            None => tokio::task::yield_now().await,
        }
    }

    fn reply(&self, replies: Vec<u8>) {
        let mut control = self.control.lock();
        if control.queue.len() < REPLY_LIMIT {
            control.queue.push(replies.into());
            self.work.notify_one();
        }
    }

    /// Waits until the queue may have something to write.
    async fn wait_for_input(&self, pause_ends: Option<std::time::Instant>) {
        match pause_ends {
            Some(end) => _ = tokio::time::timeout_at(end.into(), self.work.notified()).await,
            None => self.work.notified().await,
        }
    }

    /// Returns only to hang up.
    async fn write_input(&self, writer: &mut Writer) {
        let mut told = self.size();
        loop {
            let size = self.size();
            if size != told {
                told = size;
                self.in_log(|_| ());
                writer.resize(size).await;
            }
            let (discard, next, pause_ends) = {
                let mut control = self.control.lock();
                if control.has_echo() {
                    drop(control);
                    self.show_echo();
                    continue;
                }
                if control.hangs_up && control.queue.len() == 0 {
                    return;
                }
                (
                    std::mem::take(&mut control.discard_unread),
                    control.queue.peek(),
                    control.queue.pause_ends(),
                )
            };
            if discard {
                writer.discard_unread();
            }
            let Some((bytes, epoch)) = next else {
                self.wait_for_input(pause_ends).await;
                continue;
            };
            tokio::select! {
                biased;
                written = writer.write(&bytes) => match written {
                    Ok(count) => self.control.lock().queue.consume(count, epoch),
                    // The reader is about to learn why.
                    Err(_) => _ = self.control.lock().queue.clear(),
                },
                () = self.work.notified() => {}
            }
        }
    }
}
