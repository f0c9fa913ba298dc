# Linked in place of hooks.s into a static program, which cannot load libtactus.so.

	.include "runtime/link/x86_64/user.inc"

	.macro label symbol
	.weak \symbol
	.hidden \symbol
	.type \symbol, @function
\symbol:
	.endm

	.text
	.irp name, __fentry__, __return__, __cyg_profile_func_enter, __cyg_profile_func_exit
	label \name
	.endr
	ret

# Annotations do nothing, recording is off, and there is no experiment directory.
	spellings label, recordingenabled, RECORDINGENABLED
	movl $0, (%rdi)
	user_symbols label
	xor %eax, %eax
	ret

	.section .note.GNU-stack, "", @progbits
