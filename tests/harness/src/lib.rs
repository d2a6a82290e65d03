//! Real peers and terminals for the tests of sessmux.
