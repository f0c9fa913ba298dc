//! `tactus convert`. Turns a raw trace into OTF2.

use std::process::ExitCode;

#[derive(clap::Parser)]
pub struct Arguments {}

pub fn run(_arguments: Arguments) -> anyhow::Result<ExitCode> {
    anyhow::bail!("not implemented")
}
