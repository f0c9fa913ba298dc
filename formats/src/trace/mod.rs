//! The raw trace, from which OTF2 is written.
