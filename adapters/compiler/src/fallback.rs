//! The hooks of `-finstrument-functions`. They are ordinary calls from a function's body, made for
//! inlined functions too, and their first argument says which function it is.

use tactus_core::hooks::SiteKind;
use tactus_core::{Call, interpose, with_thread};

const ENTER: u32 = 0;
const EXIT: u32 = 1;

interpose!(on_hook, ENTER => tactus_hook_function_enter);
interpose!(on_hook, EXIT => tactus_hook_function_exit);

unsafe extern "C-unwind" fn on_hook(hook: u32, call: &mut Call) -> usize {
    // SAFETY: both hooks have two arguments.
    let function = unsafe { call.argument(0) };
    with_thread(|thread| match thread.site(function).kind {
        SiteKind::Hidden => {}
        SiteKind::Function(region) | SiteKind::Part { region, .. } if hook == ENTER => {
            let _ends_by_its_region = thread.enter_from_body(region, call.stack_pointer());
        }
        SiteKind::Function(region) | SiteKind::Part { region, .. } => thread.exit_region(region),
    });
    0
}
