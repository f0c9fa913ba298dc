//! What kind of file a compiler takes an argument for.

/// The kinds of input that make a difference to us.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// C, C++ and their kin.
    Source,
    /// CUDA and HIP, which are also compiled for a device.
    DeviceSource,
    Fortran,
    /// Is precompiled, and never linked.
    Header,
    /// Assembly, LLVM's intermediate code, objects and libraries: too late for hooks.
    Finished,
}

impl Input {
    /// Goes by `language`, the value of the last `-x`, else by the extension.
    pub fn of(path: &str, language: Option<&str>) -> Self {
        match language {
            None | Some("none") => Self::by_extension(path.rsplit_once('.').unwrap_or_default().1),
            Some("assembler" | "assembler-with-cpp" | "ir") => Self::Finished,
            Some("cuda" | "cu" | "hip") => Self::DeviceSource,
            Some(language) if language.ends_with("-header") => Self::Header,
            Some(language) if language.starts_with('f') => Self::Fortran,
            Some(_) => Self::Source,
        }
    }

    fn by_extension(extension: &str) -> Self {
        match extension.to_ascii_lowercase().as_str() {
            "c" | "i" | "cc" | "cp" | "cxx" | "cpp" | "c++" | "ii" | "cppm" | "ixx" | "m"
            | "mm" => Self::Source,
            "cu" | "hip" => Self::DeviceSource,
            "f" | "for" | "ftn" | "fpp" | "f77" | "f90" | "f95" | "f03" | "f08" | "f18" | "i90"
            | "cuf" => Self::Fortran,
            "h" | "hh" | "hp" | "hpp" | "hxx" | "h++" | "tcc" => Self::Header,
            _ => Self::Finished,
        }
    }
}
