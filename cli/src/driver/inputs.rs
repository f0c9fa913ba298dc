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

/// Whether the word after `option` is its value, and so no input and no option.
pub fn takes_value(option: &str) -> bool {
    const OPTIONS: &str = "-o -x -D -U -I -L -l -J -B -T -u -e -z -MF -MT -MQ -MJ -include \
        -imacros -idirafter -iprefix -iwithprefix -iwithprefixbefore -isystem -isysroot -iquote \
        -imultilib -include-pch -Xlinker -Xassembler -Xpreprocessor -Xclang -Xflang -Xcompiler \
        -Xarch_host -Xarch_device -Xopenmp-target -mllvm -target -aux-info -dumpbase -dumpbase-ext \
        -dumpdir -wrapper -specs -module -module-dir -ccbin -fintrinsic-modules-path --param \
        --sysroot --output --language --include --config --serialize-diagnostics";
    OPTIONS.split_whitespace().any(|known| known == option)
}
