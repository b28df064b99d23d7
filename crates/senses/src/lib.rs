//! Frozen instruments that read senses from observations.
