//! Tiny real programs, built and run as a user would, with the results that they must give.

mod call_trees;
mod endings;
mod experiment;
mod mpi;
mod openmp;
mod settings;
