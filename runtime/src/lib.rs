//! libtactus.so: the library inside the measured program.
