//! `tactus score`. Predicts what a run costs to trace, with and without a filter.

use std::process::ExitCode;

#[derive(clap::Parser)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not implemented")
}
