//! One attached terminal of sessmux.
