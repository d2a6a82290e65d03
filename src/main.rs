//! The sessmux program.
fn main() {}
