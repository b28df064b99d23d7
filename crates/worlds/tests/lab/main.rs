//! The Lab's rules, levels and views.

mod levels;
