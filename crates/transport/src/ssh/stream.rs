//! What a connection runs over.

use tokio::io::{AsyncRead, AsyncWrite};

/// Anything that can carry SSH: a socket, a pipe or a channel of another connection.
pub(crate) trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for S {}
