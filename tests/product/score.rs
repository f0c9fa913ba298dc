//! `scorep-score` and `tactus score`.
