//! Defining a variadic C function, which stable Rust cannot.

/// Defines a C function of three pointers and `...`. It calls `$target` with those and a `va_list`.
macro_rules! variadic_after_three_pointers {
    ($name:ident => $target:path) => {
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            // The frame is the System V register save area (176 bytes) and the `va_list` (24).
            std::arch::naked_asm!(
                ".cfi_startproc",
                "sub rsp, 200",
                ".cfi_adjust_cfa_offset 200",
                "mov [rsp + 24], rcx",
                "mov [rsp + 32], r8",
                "mov [rsp + 40], r9",
                ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
                "movups [rsp + 48 + 16 * \\n], xmm\\n",
                ".endr",
                "mov dword ptr [rsp + 176], 24",
                "mov dword ptr [rsp + 180], 48",
                "lea rax, [rsp + 208]",
                "mov [rsp + 184], rax",
                "mov [rsp + 192], rsp",
                "lea rcx, [rsp + 176]",
                "call {target}",
                "add rsp, 200",
                ".cfi_adjust_cfa_offset -200",
                "ret",
                ".cfi_endproc",
                target = sym $target,
            )
        }
    };
}
pub(crate) use variadic_after_three_pointers;
