//! The Rust facade and the command line.
