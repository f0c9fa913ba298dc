# Linked into every instrumented executable and library.
#
# The hooks are hidden, so that the module's calls cannot bind to glibc's functions of the same
# names, and they jump through the GOT, because lazy binding would clobber registers.
# Programs keep this code, so what it expects of libtactus.so must stay true in every release.

	.macro hook name, target
	.weak \name
	.hidden \name
	.type \name, @function
	.balign 16
\name:
.L\name:
	.cfi_startproc
	jmp *\target@GOTPCREL(%rip)
	.cfi_endproc
	.size \name, . - \name
	.endm

	.text
	hook __fentry__, tactus_hook_enter
	hook __return__, tactus_hook_return
	hook __cyg_profile_func_enter, tactus_hook_function_enter
	hook __cyg_profile_func_exit, tactus_hook_function_exit

.Lloaded:
	endbr64
	lea .Lmodule(%rip), %rdi
	jmp *tactus_module_loaded@GOTPCREL(%rip)

.Lunloading:
	endbr64
	lea .Lmodule(%rip), %rdi
	jmp *tactus_module_unloading@GOTPCREL(%rip)

# The linker defines these if the module has code from Clang.
	.weak __start_xray_instr_map, __stop_xray_instr_map
	.hidden __start_xray_instr_map, __stop_xray_instr_map

# `Module` in adapters/compiler/src/modules.rs.
	.section .data.rel.ro, "aw"
	.balign 8
.Lmodule:
	.quad .Lmodule_end - .Lmodule
	.quad .L__fentry__, .L__return__
	.quad __start_xray_instr_map, __stop_xray_instr_map
.Lmodule_end:

# Priority 0 is the first constructor and the last destructor.
	.section .init_array.00000, "aw", @init_array
	.balign 8
	.quad .Lloaded

	.section .fini_array.00000, "aw", @fini_array
	.balign 8
	.quad .Lunloading

	.section .note.GNU-stack, "", @progbits
