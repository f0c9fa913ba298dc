//! Checks the tables against real headers.

use std::process::Command;

use super::*;
use crate::generated::FUNCTIONS;

fn claims(abi: &Abi) -> Vec<String> {
    let handle = |name: &str, handle| match handle {
        Predefined::Number(number) => format!("(size_t){name} == {number}u"),
        Predefined::AddressOf(symbol) => {
            format!("(void*){name} == (void*)&{}", symbol.to_str().unwrap())
        }
    };
    let mut claims = vec![
        handle("MPI_COMM_WORLD", abi.handles.comm_world),
        handle("MPI_COMM_SELF", abi.handles.comm_self),
        handle("MPI_COMM_NULL", abi.handles.comm_null),
        handle("MPI_DATATYPE_NULL", abi.handles.datatype_null),
        handle("MPI_BYTE", abi.handles.byte),
        handle("MPI_BAND", abi.handles.bitwise_and),
        handle("MPI_NO_OP", abi.handles.no_op),
        handle("MPI_REQUEST_NULL", abi.handles.request_null),
        handle("MPI_ERRORS_RETURN", abi.handles.errors_return),
        format!("sizeof(MPI_Status) == {}", abi.status_size),
        format!("sizeof(MPI_Status) <= {MAX_STATUS_SIZE}"),
        format!("offsetof(MPI_Status, MPI_SOURCE) == {}", abi.status_source),
        format!("offsetof(MPI_Status, MPI_TAG) == {}", abi.status_tag),
        format!("offsetof(MPI_Status, MPI_ERROR) == {}", abi.status_error),
        format!("(size_t)MPI_STATUS_IGNORE == {}u", abi.status_ignore),
        format!("(size_t)MPI_STATUSES_IGNORE == {}u", abi.status_ignore),
        format!("(size_t)MPI_IN_PLACE == {}u", abi.in_place),
        format!("MPI_PROC_NULL == {}", abi.proc_null),
        format!("MPI_ROOT == {}", abi.root),
        format!("MPI_THREAD_MULTIPLE == {}", abi.thread_multiple),
        format!("MPI_CART == {}", abi.cart),
        format!("MPI_GRAPH == {}", abi.graph),
        format!("MPI_ERR_IN_STATUS == {}", abi.err_in_status),
        format!("MPI_ERR_PENDING == {}", abi.err_pending),
        format!("MPI_LOCK_EXCLUSIVE == {}", abi.lock_exclusive),
        format!("MPI_SEEK_CUR == {}", abi.seek_current),
        format!("MPI_SEEK_END == {}", abi.seek_end),
        format!("MPI_MODE_CREATE == {}", abi.file_modes.create),
        format!("MPI_MODE_RDONLY == {}", abi.file_modes.read_only),
        format!("MPI_MODE_WRONLY == {}", abi.file_modes.write_only),
        format!("MPI_MODE_DELETE_ON_CLOSE == {}", abi.file_modes.delete_on_close),
        format!("MPI_MODE_UNIQUE_OPEN == {}", abi.file_modes.unique),
        format!("MPI_MODE_EXCL == {}", abi.file_modes.exclusive),
        format!("MPI_MODE_APPEND == {}", abi.file_modes.append),
        format!("MPI_MODE_SEQUENTIAL == {}", abi.file_modes.sequential),
        "sizeof(MPI_File) == sizeof(void*) && sizeof(MPI_Offset) == 8".into(),
        "MPI_ANY_SOURCE < 0 && MPI_ANY_TAG < 0".into(),
        "MPI_SUCCESS == 0 && MPI_UNDEFINED < 0 && sizeof(MPI_Count) == 8".into(),
    ];
    let handle_size = if abi.has_wide_handles { size_of::<usize>() } else { 4 };
    for handle in ["Comm", "Datatype", "Request", "Op", "Errhandler", "Group", "Win", "Message"] {
        claims.push(format!("sizeof(MPI_{handle}) == {handle_size}"));
    }
    claims
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn check(compiler: &str, abi: &Abi) {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join("abi.c"), folder.path().join("abi"));
    let checks: String =
        claims(abi).iter().map(|claim| format!("if (!({claim})) puts(\"{claim}\");\n")).collect();
    let headers = "#include <mpi.h>\n#include <stddef.h>\n#include <stdio.h>\n";
    std::fs::write(&source, format!("{headers}int main(void) {{\n{checks}}}\n")).unwrap();
    output(Command::new(compiler).arg(&source).arg("-o").arg(&program));
    assert_eq!(output(&mut Command::new(program)), "", "these are false for {compiler}");

    check_arities(&output(Command::new(compiler).args(["-E", "-P"]).arg(&source)));
}

/// A wrong arity would lose an argument on the stack.
fn check_arities(header: &str) {
    let mut checked = 0;
    for function in &FUNCTIONS {
        let Some((_, rest)) = header.split_once(&format!(" P{}(", function.name())) else {
            continue;
        };
        let parameters = rest.split_once(')').unwrap().0;
        let arity = if parameters == "void" { 0 } else { parameters.split(',').count() };
        assert_eq!(arity, usize::from(function.arity), "{}({parameters})", function.name());
        checked += 1;
    }
    assert!(checked > 300, "only {checked} prototypes were found");
}

#[test]
fn open_mpi_agrees_with_its_header() {
    check("mpicc.openmpi", &OPEN_MPI);
}

#[test]
fn mpich_agrees_with_its_header() {
    check("mpicc.mpich", &MPICH);
}

#[test]
#[ignore = "needs mpicc_abi, which comes with MPICH 5"]
fn the_standard_abi_agrees_with_its_header() {
    check("mpicc_abi", &STANDARD);
}
