//! The MPI functions that we call for ourselves. They go past other tools, to `PMPI_*`.
//!
//! A narrow handle is passed in the low half of a [`Handle`], and written to that half.

use std::ffi::{CStr, c_int, c_void};
use std::mem::transmute_copy;

use super::object::Object;
use crate::abi::Handle;

macro_rules! calls {
    (
        required { $($name:ident = $($symbol:literal)|+ ($($parameter:ty),*);)* }
        optional { $($newer:ident = $newer_symbol:literal ($($newer_parameter:ty),*);)* }
    ) => {
        pub struct Calls {
            $(pub $name: unsafe extern "C-unwind" fn($($parameter),*) -> c_int,)*
            $(pub $newer: Option<unsafe extern "C-unwind" fn($($newer_parameter),*) -> c_int>,)*
        }

        impl Calls {
            pub(super) fn find(object: &Object) -> Option<Self> {
                // SAFETY: each field has the type that the standard gives its function.
                unsafe {
                    Some(Self {
                        $($name: first_of(object, &[$($symbol),+])?,)*
                        $($newer: first_of(object, &[$newer_symbol]),)*
                    })
                }
            }
        }
    };
}

/// # Safety
/// `F` is the type of a pointer to each of the functions.
unsafe fn first_of<F>(object: &Object, symbols: &[&CStr]) -> Option<F> {
    let function = symbols.iter().find_map(|symbol| object.symbol(symbol))?;
    // SAFETY: as the caller says.
    Some(unsafe { transmute_copy(&function) })
}

type Int<'a> = &'a mut c_int;
type Large<'a> = &'a mut i64;
type Out = *mut u8;
type In = *const u8;

calls! {
    required {
        type_size = c"PMPI_Type_size_c" | c"PMPI_Type_size_x" (Handle, Large);
        type_get_envelope = c"PMPI_Type_get_envelope" (Handle, Int, Int, Int, Int);
        status_set_elements = c"PMPI_Status_set_elements_c" | c"PMPI_Status_set_elements_x" (Out, Handle, i64);
        get_count = c"PMPI_Get_count" (In, Handle, Int);
        get_elements = c"PMPI_Get_elements_c" | c"PMPI_Get_elements_x" (In, Handle, Large);
        test_cancelled = c"PMPI_Test_cancelled" (In, Int);
        error_class = c"PMPI_Error_class" (c_int, Int);
        error_string = c"PMPI_Error_string" (c_int, Out, Int);
        query_thread = c"PMPI_Query_thread" (Int);

        comm_rank = c"PMPI_Comm_rank" (Handle, Int);
        comm_size = c"PMPI_Comm_size" (Handle, Int);
        comm_remote_size = c"PMPI_Comm_remote_size" (Handle, Int);
        comm_test_inter = c"PMPI_Comm_test_inter" (Handle, Int);
        comm_group = c"PMPI_Comm_group" (Handle, &mut Handle);
        comm_remote_group = c"PMPI_Comm_remote_group" (Handle, &mut Handle);
        group_size = c"PMPI_Group_size" (Handle, Int);
        group_translate_ranks = c"PMPI_Group_translate_ranks" (Handle, c_int, *const c_int, Handle, *mut c_int);
        group_free = c"PMPI_Group_free" (&mut Handle);
        topo_test = c"PMPI_Topo_test" (Handle, Int);
        cartdim_get = c"PMPI_Cartdim_get" (Handle, Int);
        cart_get = c"PMPI_Cart_get" (Handle, c_int, *mut u32, *mut u32, *mut u32);
        cart_shift = c"PMPI_Cart_shift" (Handle, c_int, c_int, Int, Int);
        graph_neighbors_count = c"PMPI_Graph_neighbors_count" (Handle, c_int, Int);
        dist_graph_neighbors_count = c"PMPI_Dist_graph_neighbors_count" (Handle, Int, Int, Int);

        comm_dup = c"PMPI_Comm_dup" (Handle, &mut Handle);
        comm_free = c"PMPI_Comm_free" (&mut Handle);
        comm_set_errhandler = c"PMPI_Comm_set_errhandler" (Handle, Handle);
        comm_delete_attr = c"PMPI_Comm_delete_attr" (Handle, c_int);
        buffer_detach = c"PMPI_Buffer_detach_c" | c"PMPI_Buffer_detach" (&mut *mut c_void, Large);

        send = c"PMPI_Send" (In, c_int, Handle, c_int, c_int, Handle);
        recv = c"PMPI_Recv" (Out, c_int, Handle, c_int, c_int, Handle, usize);
        isend = c"PMPI_Isend" (In, c_int, Handle, c_int, c_int, Handle, &mut Handle);
        issend = c"PMPI_Issend" (In, c_int, Handle, c_int, c_int, Handle, &mut Handle);
        irecv = c"PMPI_Irecv" (Out, c_int, Handle, c_int, c_int, Handle, &mut Handle);
        iallreduce = c"PMPI_Iallreduce" (In, Out, c_int, Handle, Handle, Handle, &mut Handle);
        test = c"PMPI_Test" (&mut Handle, Int, usize);
        request_get_status = c"PMPI_Request_get_status" (Handle, Int, Out);
        request_free = c"PMPI_Request_free" (&mut Handle);
    }
    optional {
        type_get_large_envelope = c"PMPI_Type_get_envelope_c" (Handle, Large, Large, Large, Large, Int);
        file_get_position = c"PMPI_File_get_position" (Handle, Large);
        file_get_position_shared = c"PMPI_File_get_position_shared" (Handle, Large);
        session_init = c"PMPI_Session_init" (Handle, Handle, &mut Handle);
        comm_detach_buffer = c"PMPI_Comm_detach_buffer_c" (Handle, &mut *mut c_void, Large);
    }
}
