//! The terminal emulator of sessmux.
