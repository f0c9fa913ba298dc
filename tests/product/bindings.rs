//! Fortran's bindings of MPI, and MPIs that are not known.
