//! What substrate plugins hear of annotations, threads, windows and files.
