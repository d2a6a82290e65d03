//! Reporting a panic without the data that it was about.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::panic::PanicHookInfo;

/// Has `tell` told of every panic from now on.
pub(crate) fn report_to(tell: fn(&str)) {
    std::panic::set_hook(Box::new(move |panic| tell(&describe(panic))));
}

/// Only a literal message is passed on. One that was formatted may quote a screen or a password,
/// as that of slicing a string does.
fn describe(panic: &PanicHookInfo) -> String {
    let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
    let literal = panic.payload().downcast_ref::<&'static str>();
    let message = literal.unwrap_or(&"its message is left out, as it may quote a secret");
    let text = format!("version {} panicked{place}: {message}", env!("CARGO_PKG_VERSION"));
    let backtrace = Backtrace::capture();
    match backtrace.status() {
        BacktraceStatus::Captured => format!("{text}\n{backtrace}"),
        _ => text,
    }
}
