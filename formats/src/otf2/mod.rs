//! OTF2 archives, written through `libotf2`.
