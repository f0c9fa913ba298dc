//! Real libraries from real compilers, loaded into the test and looked up.

mod damage;
mod descriptions;
mod library;
mod lifetime;
