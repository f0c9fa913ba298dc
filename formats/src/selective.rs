//! The file that names the regions during which recording is on.
