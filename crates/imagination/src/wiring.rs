//! The laws that the compiler enforces.
