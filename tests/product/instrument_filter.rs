//! Filter files at compile time.
