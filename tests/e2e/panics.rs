//! A panic, and what it leaves alive.
