//! A file that is open here or on a host.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;

use super::local;
use crate::ssh::sftp::{Attributes, RemoteFile};

pub(super) enum OpenFile {
    Local(Arc<File>),
    /// It has no offsets, so it takes one write at a time.
    LocalDevice(Arc<File>),
    Remote(RemoteFile),
}

impl OpenFile {
    pub(super) async fn read(&self, offset: u64, length: usize) -> io::Result<Bytes> {
        match self {
            Self::Local(file) | Self::LocalDevice(file) => {
                local::with(file, move |file| local::read(file, offset, length)).await
            }
            Self::Remote(file) => file.read(offset, length).await,
        }
    }

    pub(super) async fn write(&self, offset: u64, data: Bytes) -> io::Result<()> {
        match self {
            Self::Local(file) => local::with(file, move |it| it.write_all_at(&data, offset)).await,
            Self::LocalDevice(file) => local::with(file, move |it| local::append(it, &data)).await,
            Self::Remote(file) => file.write(offset, data).await,
        }
    }

    pub(super) async fn change(&self, attributes: Attributes) -> io::Result<()> {
        match self {
            _ if attributes == Attributes::default() => Ok(()),
            Self::Local(file) => local::with(file, move |it| local::change(it, attributes)).await,
            Self::LocalDevice(_) => Ok(()),
            Self::Remote(file) => file.change(attributes).await,
        }
    }

    pub(super) async fn close(self) -> io::Result<()> {
        match self {
            Self::Local(file) => local::with(&file, local::settle).await,
            Self::LocalDevice(_) => Ok(()),
            Self::Remote(file) => file.close().await,
        }
    }
}
