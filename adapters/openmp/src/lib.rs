//! Turns OpenMP parallel regions and barriers into events.
