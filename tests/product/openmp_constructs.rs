//! OpenMP's worksharing, locks and tasks.
