//! Where the server listens, and what is said there.

mod channel;
mod message;
mod place;

pub(crate) use channel::{Channel, Hello};
pub(crate) use message::{FromClient, FromServer, Request};
pub(crate) use place::Place;
