# What the linker sees in place of libtactus.so: only what hooks.s and the user API need.
#
# The real library also exports MPI's and OpenMP's functions. A linker that saw those would drop
# the real ones under --as-needed, and let a configure probe for them pass.

	.include "runtime/link/x86_64/user.inc"

	.macro export symbol
	.globl \symbol
	.type \symbol, @function
\symbol:
	ret
	.endm

	.text
	.irp name, hook_enter, hook_return, hook_function_enter, hook_function_exit, module_loaded, module_unloading
	export tactus_\name
	.endr
	user_symbols export
	spellings export, recordingenabled, RECORDINGENABLED

	.section .note.GNU-stack, "", @progbits
