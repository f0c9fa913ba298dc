//! Turns a compiler's function hooks into events.
