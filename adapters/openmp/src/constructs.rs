//! The regions of OpenMP constructs, named as Score-P names them.

use std::path::Path;

use tactus_core::Thread;
use tactus_core::arch::CALL_SIZES;
use tactus_core::definitions::define_region_lazily;
use tactus_sdk::{Paradigm, Region, RegionId, RegionKind};
use tactus_symbols::{CodeAddress, Function, SourceLine};

use crate::fortran::Directives;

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
    /// GCC's call for the end of a dynamic loop or of sections.
    EndOfWorksharing,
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
                let (mut first, mut last) = (body.begin_line?, body.end_line.or(body.begin_line)?);
                if let Some(directives) = Directives::of_file(&body.file) {
                    first = directives.start_of_parallel(first).unwrap_or(first);
                    last = directives.end_of_parallel(last.max(first + 1)).unwrap_or(last);
                }
                let begin_line = if self == Self::ParallelBody { first } else { last };
                Some(Place { file: body.file, begin_line, end_line: last })
            });
            describe(self.kind(), place, code)
        })
    }

    fn define_by_call(self, return_address: usize) -> RegionId {
        let before = |bytes| CodeAddress::new(return_address.saturating_sub(bytes));
        let site =
            CallSite { call: before(1), after: before(0), possible_starts: CALL_SIZES.map(before) };
        define_region_lazily(move || {
            let Some(source) = site.call.as_ref().and_then(CodeAddress::line) else {
                return describe(self.kind(), None, site.call);
            };
            let (kind, line) = match self {
                Self::EitherBarrier | Self::EndOfWorksharing => site.gccs_barrier(self, &source),
                _ => (self.kind(), source.line),
            };
            describe(
                kind,
                Some(Place { file: source.file, begin_line: line, end_line: line }),
                site.call,
            )
        })
    }

    fn kind(self) -> RegionKind {
        match self {
            Self::ParallelBody | Self::Parallel => RegionKind::Parallel,
            Self::EndOfParallelBody | Self::ImplicitBarrier | Self::EndOfWorksharing => {
                RegionKind::ImplicitBarrier
            }
            Self::Barrier | Self::EitherBarrier => RegionKind::Barrier,
        }
    }
}

/// The code around a call of the runtime.
struct CallSite {
    call: Option<CodeAddress>,
    after: Option<CodeAddress>,
    possible_starts: [Option<CodeAddress>; CALL_SIZES.len()],
}

impl CallSite {
    /// The kind and the line of a barrier, given the line that the debug information has for it.
    fn gccs_barrier(&self, construct: Construct, source: &SourceLine) -> (RegionKind, u32) {
        let (is_directive, end_of_construct) = match Directives::of_file(&source.file) {
            Some(fortran) => {
                (fortran.is_barrier(source.line), fortran.end_of_worksharing(source.line))
            }
            None if self.possible_starts.iter().flatten().any(CodeAddress::starts_line) => {
                (true, None)
            }
            // A call with no line of its own has that of whatever code was put before it. The
            // statement after it is the one that follows the construct.
            None => {
                let next = self.after.as_ref().and_then(CodeAddress::line);
                let next = next.filter(|next| next.file == source.file && next.line > source.line);
                (false, next.map(|next| next.line - 1))
            }
        };
        if is_directive && construct == Construct::EitherBarrier {
            (RegionKind::Barrier, source.line)
        } else {
            (RegionKind::ImplicitBarrier, end_of_construct.unwrap_or(source.line))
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
