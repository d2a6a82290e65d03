//! How the rest of the program learns what sessions do: events for all, and output for
//! subscribers.

mod event;
mod output;

pub use event::{Event, Events};
pub use output::{Output, OutputError, Subscription};
