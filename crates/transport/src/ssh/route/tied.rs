//! A stream that keeps what it depends on alive.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::ssh::Stream;

pub(in crate::ssh) struct Tied<S> {
    stream: S,
    /// Owns what the stream depends on, and completes if that ends. `None` once it has.
    support: Option<Pin<Box<dyn Future<Output = ()> + Send>>>,
}

impl<S: Stream> Tied<S> {
    /// A write that waits fails when `support` completes.
    pub(super) fn until(stream: S, support: impl Future<Output = ()> + Send + 'static) -> Self {
        Self { stream, support: Some(Box::pin(support)) }
    }

    pub(super) fn to(stream: S, held: impl Send + 'static) -> Self {
        Self::until(stream, async move {
            let _held = held;
            std::future::pending().await
        })
    }
}

impl<S: Stream> AsyncRead for Tied<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(context, buffer)
    }
}

impl<S: Stream> AsyncWrite for Tied<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        data: &[u8],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write(context, data);
        if written.is_pending()
            && self.support.as_mut().is_none_or(|support| support.as_mut().poll(context).is_ready())
        {
            self.support = None;
            return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
        }
        written
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
