//! From a code address to a function's name, file and line.
