//! The user API.
