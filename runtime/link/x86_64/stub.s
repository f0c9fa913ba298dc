# What the linker sees in place of libtactus.so: only what hooks.s needs.
#
# The real library also exports MPI's and OpenMP's functions. A linker that saw those would drop
# the real ones under --as-needed, and let a configure probe for them pass.

	.text
	.irp name, hook_enter, hook_return, hook_function_enter, hook_function_exit, module_loaded, module_unloading
	.globl tactus_\name
	.type tactus_\name, @function
tactus_\name:
	ret
	.endr

	.section .note.GNU-stack, "", @progbits
