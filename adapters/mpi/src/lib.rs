//! Turns MPI calls into events, and lends MPI to the measurement.
