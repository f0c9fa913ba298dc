//! The regions of OpenMP constructs, named as Score-P names them.

use std::path::Path;

use tactus_core::Thread;
use tactus_core::arch::CALL_SIZES;
use tactus_core::definitions::define_region_lazily;
use tactus_sdk::{Paradigm, Region, RegionId, RegionKind};
use tactus_symbols::{CodeAddress, Function};

/// A construct, and what the address that it is known by points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Construct {
    /// A parallel region, by its outlined body.
    ParallelBody,
    /// The barrier that closes it, by the same.
    EndOfParallelBody,
    /// A parallel region, by the return address of its call of the runtime. So are the rest.
    Parallel,
    Barrier,
    ImplicitBarrier,
    /// GCC makes the same call for a `barrier` directive and for the end of a static loop.
    EitherBarrier,
}

/// Where a construct is in the source.
struct Place {
    file: String,
    begin_line: u32,
    end_line: u32,
}

impl Construct {
    #[inline]
    pub fn region(self, thread: &mut Thread, address: usize) -> RegionId {
        thread.construct(address, self as u8, || self.define(address))
    }

    #[cold]
    fn define(self, address: usize) -> RegionId {
        match self {
            Self::ParallelBody | Self::EndOfParallelBody => self.define_by_body(address),
            _ => self.define_by_call(address),
        }
    }

    fn define_by_body(self, address: usize) -> RegionId {
        let (body, code) = (Function::containing(address), CodeAddress::new(address));
        define_region_lazily(move || {
            let place = body.map(|body| body.describe()).and_then(|body| {
                let (first, last) = (body.begin_line?, body.end_line.or(body.begin_line)?);
                let begin_line = if self == Self::ParallelBody { first } else { last };
                Some(Place { file: body.file, begin_line, end_line: last })
            });
            describe(self.kind(), place, code)
        })
    }

    fn define_by_call(self, return_address: usize) -> RegionId {
        let before = |bytes| CodeAddress::new(return_address.saturating_sub(bytes));
        let (call, possible_starts) = (before(1), CALL_SIZES.map(before));
        define_region_lazily(move || {
            let line = call.as_ref().and_then(CodeAddress::line);
            // A directive's call has a source line of its own. The one that ends a loop has none.
            let is_implicit = self == Self::EitherBarrier
                && line.is_some()
                && !possible_starts.iter().flatten().any(CodeAddress::starts_line);
            let kind = if is_implicit { RegionKind::ImplicitBarrier } else { self.kind() };
            let place =
                line.map(|it| Place { file: it.file, begin_line: it.line, end_line: it.line });
            describe(kind, place, call)
        })
    }

    fn kind(self) -> RegionKind {
        match self {
            Self::ParallelBody | Self::Parallel => RegionKind::Parallel,
            Self::EndOfParallelBody | Self::ImplicitBarrier => RegionKind::ImplicitBarrier,
            Self::Barrier | Self::EitherBarrier => RegionKind::Barrier,
        }
    }
}

fn describe(kind: RegionKind, place: Option<Place>, code: Option<CodeAddress>) -> Region {
    let construct = match kind {
        RegionKind::Parallel => "parallel",
        RegionKind::ImplicitBarrier => "implicit barrier",
        _ => "barrier",
    };
    let at = |position: &str| {
        Region::named(format!("!$omp {construct} @{position}"), Paradigm::OpenMp, kind)
    };
    match place {
        Some(Place { file, begin_line, end_line }) => {
            let name = Path::new(&file).file_name().unwrap_or_default().to_string_lossy();
            let region = at(&format!("{name}:{begin_line}"));
            Region { file, begin_line: Some(begin_line), end_line: Some(end_line), ..region }
        }
        None => at(&code.map_or("UNKNOWN".into(), |code| code.to_string())),
    }
}
