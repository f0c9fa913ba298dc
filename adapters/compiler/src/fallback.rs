//! The hooks of `-finstrument-functions`. They are ordinary calls from a function's body, made for
//! inlined functions too, and their first argument says which function it is. One call may serve
//! several functions, so none is patched out.

use tactus_core::{Call, interpose, with_thread};

const ENTER: u32 = 0;
const EXIT: u32 = 1;

interpose!(on_hook, ENTER => tactus_hook_function_enter);
interpose!(on_hook, EXIT => tactus_hook_function_exit);

unsafe extern "C-unwind" fn on_hook(hook: u32, call: &mut Call) -> usize {
    // SAFETY: both hooks have two arguments.
    let function = unsafe { call.argument(0) };
    with_thread(|thread| match hook {
        ENTER => thread.enter_function(function, call.stack_pointer()),
        _ => thread.exit_function(function, call.stack_pointer()),
    });
    0
}
