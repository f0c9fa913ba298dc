# Linked in place of hooks.s into a static program, which cannot load libtactus.so.

	.text
	.irp name, __fentry__, __return__, __cyg_profile_func_enter, __cyg_profile_func_exit
	.weak \name
	.hidden \name
	.type \name, @function
\name:
	ret
	.endr

	.section .note.GNU-stack, "", @progbits
