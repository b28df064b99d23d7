//! Wants as text, paid as the change in one potential.
