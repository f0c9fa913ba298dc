//! Filter files at run time.
