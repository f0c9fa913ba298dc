//! Threads that the program starts by itself.
