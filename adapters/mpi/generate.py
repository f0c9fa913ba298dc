#!/usr/bin/env python3
"""Writes src/generated.rs, the table of MPI functions, from the MPI Forum's pympistandard 0.2.0."""

import argparse
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pympistandard  # type: ignore[import-untyped]

TARGET = Path(__file__).parent / "src" / "generated.rs"

# Conversions, clocks and the tool interface are not worth a visit, and Pcontrol is variadic.
# mpi4py and others look up Get_version and Abi_* to learn which MPI is loaded, if any.
NOT_WRAPPED = r"T_.*|Abi_.*|Aint_.*|Wtime|Wtick|Pcontrol|Get_version|.*_(c|f|f08)2(c|f|f08)|.*_(to|from)int"

# MPI 3.0 removed these from the standard, but not from the libraries.
REMOVED_ARITIES = {
    "Address": 2,
    "Errhandler_create": 2,
    "Errhandler_get": 2,
    "Errhandler_set": 2,
    "Type_extent": 2,
    "Type_hindexed": 5,
    "Type_hvector": 5,
    "Type_lb": 2,
    "Type_struct": 5,
    "Type_ub": 2,
}

# By the name's stem: that of the blocking form, with a small count.
PATTERNS = {
    "Bcast": "Broadcast",
    "Scatterv?": "Scatter",
    "Gatherv?|Reduce": "Gather",
    "Allgatherv?|Allreduce": "AllGather",
    "Alltoall[vw]?": "AllToAll",
    "Reduce_scatter(_block)?": "ReduceScatter",
    "Scan": "Scan",
    "Exscan": "ExclusiveScan",
    "Neighbor_.*": "Neighbors",
}
MESSAGES = "[BRSP]send|Send|[MP]recv|Recv|Sendrecv(_replace)?"
ATTRIBUTES = "(create|free)_keyval|(get|set|delete)_attr|(get|set)_(name|info)"

# The first match counts. A call is recorded if all of its groups are on.
GROUPS = {
    "Init|Init_thread|Finalized?|Initialized|Get_library_version|Is_thread_main|Query_thread": "ENV",
    "(Comm_|Session_)?((at|de)tach_buffer|i?flush_buffer)|Buffer_.*": "P2P",
    "Session_.*": "ENV",
    "(Wait|Test|Start)(all|any|some)?|Request_.*|Cancel|Test_cancelled|Parrived|Pready.*": "REQUEST",
    "Comm_(accept|connect|spawn.*|join|disconnect|get_parent)": "SPAWN",
    "(Lookup|Publish|Unpublish)_name|(Open|Close)_port": "SPAWN",
    "Comm_.*_errhandler": "CG | ERR",
    "File_.*_errhandler": "IO | ERR",
    "Win_.*_errhandler": "RMA | ERR",
    f"Comm_({ATTRIBUTES})|Attr_.*|Keyval_.*": "CG | EXT",
    f"Win_({ATTRIBUTES})": "RMA | EXT",
    f"Type_({ATTRIBUTES})": "TYPE | EXT",
    "(Comm|Group|Intercomm)_.*": "CG",
    "File_.*|Register_datarep": "IO",
    "Win_.*|R?([Pp]ut|[Gg]et|[Aa]ccumulate|[Gg]et_accumulate)|Compare_and_swap|Fetch_and_op": "RMA",
    "Type_.*|Pack.*|Unpack.*": "TYPE",
    "(Add|Remove)_error_.*|Errhandler_.*|Error_.*": "ERR",
    "Abort|Grequest_.*|Get_(count|elements.*|processor_name|hw_resource_info)|Status_.*": "EXT",
    "(Alloc|Free)_mem|Address|Get_address|(Op|Info)_.*": "MISC",
    "Neighbor_.*|Cart.*|Graph.*|Dist_graph_.*|Topo_test|Dims_create": "TOPO",
    "|".join([*PATTERNS, "Barrier", "Reduce_local"]): "COLL",
    f"{MESSAGES}|Probe|Mprobe": "P2P",
}

KINDS = {
    "Barrier": "Barrier",
    "Bcast|Scatterv?": "OneToAll",
    "Gatherv?|Reduce": "AllToOne",
    "All(gatherv?|reduce|toall.?)|Neighbor_.*|Reduce_scatter.*": "AllToAll",
    "Scan|Exscan": "OtherCollective",
    f"{MESSAGES}|Probe|Mprobe|Parrived|Pready.*": "PointToPoint",
    ".*ccumulate|Compare_and_swap|Fetch_and_op": "Atomic",
    "Put|Get|Rput|Rget": "Rma",
    "Alloc_mem|Win_allocate.*": "Allocate",
    "Free_mem": "Deallocate",
    "File_(i?(read|write).*|sync)": "FileIo",
    "File_(open|close|delete|seek.*)": "FileIoMetadata",
    ".*": "Function",
}

SPECIAL = {
    "Init|Init_thread": "Init",
    "Session_init": "InitSession",
    "Initialized": "IsInitialized",
    "Finalize": "Finalize",
    "Finalized": "IsFinalized",
    "Comm_set_attr|Attr_put": "SetAttribute",
    "Comm_delete_attr|Attr_delete": "DeleteAttribute",
    "Request_free": "FreeRequest",
    "Cancel": "Cancel",
}

# The calls that make a communicator, with its Lineage. A name in braces is that parameter's place.
CONSTRUCTORS = {
    "Comm_i?dup.*": "Duplicate({comm})",
    "Comm_(create|split.*)|Cart_sub": "Division({comm})",
    "(Cart|Graph|Dist_graph)_create.*": "Division({comm_old})",
    "Intercomm_merge": "Division({intercomm})",
    "Comm_create_group": "Subgroup {{ parent: {comm}, tag: {tag} }}",
    "Comm_create_from_group|Intercomm_create_from_groups": "FromGroups {{ tag: {stringtag} }}",
    "Intercomm_create": "Bridge {{ local: {local_comm}, leader: {local_leader}, peer: {peer_comm}, tag: {tag} }}",
    "Comm_(accept|connect|spawn.*)": "Connection(Some({comm}))",
    "Comm_join": "Connection(None)",
}

TRANSFERS = {
    "Put|Rput": "Put",
    "Get|Rget": "Get",
    "Accumulate|Raccumulate": "Atomic(AtomicKind::Accumulate)",
    "Get_accumulate|Rget_accumulate|Fetch_and_op": "Atomic(AtomicKind::FetchAndAccumulate)",
    "Compare_and_swap": "Atomic(AtomicKind::CompareAndSwap)",
}

WINDOW_CALLS = {
    "Win_create(_dynamic)?": "Create {{ communicator: {comm}, allocates: false }}",
    "Win_allocate(_shared)?": "Create {{ communicator: {comm}, allocates: true }}",
    "Win_free": "Free",
    "Win_set_name": "Name",
    **{name: f"Transfer(TransferKind::{kind})" for name, kind in TRANSFERS.items()},
    **{
        f"Win_{call.lower()}": f"Synchronise(Synchronisation::{call})"
        for call in ("Fence", "Start", "Complete", "Post", "Wait", "Test")
    },
    **{
        f"Win_{name}{suffix}": f"Synchronise(Synchronisation::{name.title().replace('_', '')}({target}))"
        for name in ("lock", "unlock", "flush", "flush_local")
        for suffix, target in (("", "Some({rank})"), ("_all", "None"))
    },
}

FILE_ACCESSES = "File_i?(read|write).*"

# The roles that need no more than the places of some parameters.
ROLES = {
    "Comm_free": "Destructor {{ disconnects: false }}",
    "Comm_disconnect": "Destructor {{ disconnects: true }}",
    "Comm_set_name": "NameCommunicator",
    "Group_free": "FreeGroup",
    "File_open": "File(FileCall::Open)",
    "File_close": "File(FileCall::Close)",
    "File_delete": "File(FileCall::Delete)",
    "File_seek": "File(FileCall::Seek {{ is_shared: false }})",
    "File_seek_shared": "File(FileCall::Seek {{ is_shared: true }})",
    **{
        name: f"Window({{win}}, WindowCall::{call})"
        for name, call in WINDOW_CALLS.items()
    },
}

# These get a handler of their own, compiled with their row as a constant.
FREQUENT = (
    "Send|Recv|Isend|Irecv|Sendrecv|Iprobe|Wait(all|any)?|Test(all|any)?"
    "|Barrier|Bcast|Reduce|Allreduce|Comm_rank|Comm_size"
)


def look_up(table: dict[str, str], name: str) -> str | None:
    """The value of the first pattern that matches the whole name."""
    return next(
        (value for pattern, value in table.items() if re.fullmatch(pattern, name)), None
    )


def option(value: object | None) -> str:
    """A Rust Option."""
    return "None" if value is None else f"Some({value})"


@dataclass(frozen=True)
class Parameter:
    """One parameter of a C function."""

    name: str
    position: int
    c_type: str = ""
    is_array: bool = False
    is_output: bool = False


@dataclass(frozen=True)
class Function:
    """One C function. Its name lacks the MPI_ prefix."""

    name: str
    parameters: list[Parameter]

    @property
    def stem(self) -> str:
        """Send for Isend, Send_init and Send_c."""
        name = self.name.removesuffix("_c")
        blocking = re.sub("^I|_init$", "", name).capitalize()
        has_forms = "|".join([*PATTERNS, MESSAGES, "Barrier", "Probe", "Mprobe"])
        return blocking if re.fullmatch(has_forms, blocking) else name

    def find(self, *names: str) -> Parameter | None:
        """The parameter with the first of these names that there is."""
        return next(
            (it for name in names for it in self.parameters if it.name == name), None
        )

    def need(self, *names: str) -> Parameter:
        """As find, for a parameter that must be there."""
        return self.find(*names) or sys.exit(f"MPI_{self.name} has none of {names}")

    def position(self, *names: str) -> int | None:
        """Where find's parameter is."""
        found = self.find(*names)
        return found.position if found else None

    def fill(self, template: str) -> str:
        """Puts in the places of the parameters that it names."""
        return template.format_map({it.name: it.position for it in self.parameters})

    def mode(self) -> str:
        """Whether the call blocks, or where it returns its request."""
        request = self.position("request")
        if request is None:
            return "Blocking"
        return f"{'Persistent' if '_init' in self.name else 'Immediate'}({request})"

    def payload(self, side: str) -> str:
        """The buffer, count and type of the side "send", "recv", "origin_" or "result_"."""
        address = self.need(f"{side}buf", f"{side}addr", "buf", "buffer")
        datatype = self.need(
            f"{side}type", f"{side}types", f"{side}datatype", "datatype"
        )
        types = f"{'Types' if datatype.is_array else 'Type'}({datatype.position})"
        if self.name in ("Compare_and_swap", "Fetch_and_op"):
            return f"Payload::new({address.position}, Single, {types})"
        count = self.need(
            f"{side}count", f"{side}counts", "count", "recvcount", "recvcounts"
        )
        width = {"int": "Int", "MPI_Count": "Large"}[count.c_type]
        counts = f"{width}{'s' if count.is_array else ''}({count.position})"
        return f"Payload::new({address.position}, {counts}, {types})"

    def message(self) -> str:
        """The semantics of a send, a receive or both."""
        send = receive = None
        if destination := self.find("dest"):
            send = f"Half::new({self.payload('send')}, Some({destination.position}))"
        if "recv" in self.name.lower():
            receive = (
                f"Half::new({self.payload('recv')}, {option(self.position('source'))})"
            )
        return (
            f"Message(Message {{ mode: {self.mode()}, send: {option(send)}, "
            f"receive: {option(receive)}, partitions: {option(self.position('partitions'))}, "
            f"status: {option(self.position('status'))} }})"
        )

    def collective(self, pattern: str) -> str:
        """The semantics of a collective that moves data."""
        return (
            f"Collective(Collective {{ mode: {self.mode()}, pattern: Pattern::{pattern}, "
            f"send: {self.payload('send')}, receive: {self.payload('recv')}, "
            f"root: {option(self.position('root'))}, "
            f"communicator: {self.need('comm').position} }})"
        )

    def transfer(self, kind: str) -> str:
        """The semantics of a one-sided operation."""
        origin = self.payload("origin_")
        result = self.payload("result_") if self.find("result_addr") else None
        put, get = (None, origin) if kind == "Get" else (origin, result)
        return (
            f"Transfer(Transfer {{ mode: {self.mode()}, put: {option(put)}, get: {option(get)}, "
            f"target: {self.need('target_rank').position}, operator: {option(self.position('op'))} }})"
        )

    def access(self) -> str:
        """The semantics of a read or a write."""
        payload = self.payload("") if self.find("count") else None
        return (
            f"Access(Access {{ mode: {self.mode()}, "
            f"direction: IoMode::{'Read' if 'read' in self.name else 'Write'}, "
            f"payload: {option(payload)}, status: {option(self.position('status'))} }})"
        )

    def requests(self) -> str:
        """Where the requests are that the call is given."""
        requests = self.need("request", "array_of_requests")
        if not requests.is_array:
            return f"{'One' if requests.is_output else 'Copied'}({requests.position})"
        count = self.need("count", "incount").position
        return f"Many {{ count: {count}, array: {requests.position} }}"

    def completion(self) -> str:
        """The semantics of a wait or a test."""
        if index := self.find("index"):
            which = f"Any {{ index: {index.position} }}"
        elif indices := self.find("array_of_indices"):
            count = self.need("outcount").position
            which = f"Several {{ count: {count}, indices: {indices.position} }}"
        else:
            which = f"All {{ flag: {option(self.position('flag'))} }}"
        return (
            f"Completion(Completion {{ requests: {self.requests()}, which: {which}, "
            f"statuses: {self.need('status', 'array_of_statuses').position}, "
            f"releases: {str('get_status' not in self.name).lower()} }})"
        )

    def semantics(self) -> str:
        """What the wrapper does besides timing the call."""
        if special := look_up(SPECIAL, self.stem):
            return special
        if pattern := look_up(PATTERNS, self.stem):
            return self.collective(pattern)
        if re.fullmatch(MESSAGES, self.stem):
            return self.message()
        if kind := look_up(TRANSFERS, self.stem):
            return self.transfer(kind)
        if re.fullmatch(FILE_ACCESSES, self.stem):
            return self.access()
        if self.name in ("Cart_create", "Cart_sub"):
            return (
                f"MakeGrid(NewGrid {{ communicator: {self.need('comm_cart', 'newcomm').position}, "
                f"is_sub: {str(self.name == 'Cart_sub').lower()} }})"
            )
        if re.fullmatch("(Wait|Test|Request_get_status_?)(all|any|some)?", self.name):
            return self.completion()
        if self.name in ("Start", "Startall"):
            return f"Start({self.requests()})"
        request = self.find("request")
        if request and request.is_output and look_up(GROUPS, self.stem) != "REQUEST":
            return f"OtherRequest({self.mode()})"
        return "Plain"

    def role(self) -> str:
        """What the call's events need to know beyond its semantics."""
        if re.fullmatch(MESSAGES, self.stem):
            origin = self.need("comm", "message")
            variant = "Communicator" if origin.name == "comm" else "Matched"
            send = self.position("sendtag", "tag") if self.find("dest") else None
            receive = self.position("recvtag", "tag") if self.find("source") else None
            return (
                f"Message(Envelope {{ origin: Origin::{variant}({origin.position}), "
                f"send_tag: {option(send)}, receive_tag: {option(receive)} }})"
            )
        if self.stem == "Mprobe":
            return (
                f"Probe(Probe {{ source: {self.need('source').position}, "
                f"communicator: {self.need('comm').position}, "
                f"flag: {option(self.position('flag'))}, "
                f"message: {self.need('message').position} }})"
            )
        pattern = look_up(PATTERNS, self.stem)
        if self.stem == "Barrier" or pattern not in (None, "Neighbors"):
            kind = self.stem.title().replace("_", "").replace("Bcast", "Broadcast")
            return (
                f"Collective(Gathering {{ kind: CollectiveKind::{kind}, "
                f"communicator: {self.need('comm').position} }})"
            )
        if template := look_up(ROLES, self.stem):
            return self.fill(template)
        if re.fullmatch(FILE_ACCESSES, self.stem):
            is_collective = "_all" in self.name or "_ordered" in self.name
            return (
                f"File(FileCall::Access {{ offset: {option(self.position('offset'))}, "
                f"is_collective: {str(is_collective).lower()} }})"
            )
        handles = [it for it in self.parameters if it.c_type == "MPI_Comm"]
        output = next((it.position for it in handles if it.is_output), None)
        if lineage := look_up(CONSTRUCTORS, self.name):
            return f"Constructor(Constructor {{ lineage: Lineage::{self.fill(lineage)}, new: {output} }})"
        if output is not None and self.name != "Comm_get_parent":
            sys.exit(f"MPI_{self.name} is missing from CONSTRUCTORS")
        return "None"

    def row(self, index: int) -> str:
        """The function's line in the table."""
        groups = look_up(GROUPS, self.stem) or sys.exit(
            f"MPI_{self.name} is in no group"
        )
        handler = (
            f"handle_one::<{index}>" if re.fullmatch(FREQUENT, self.name) else "handle"
        )
        return (
            f"    {index} MPI_{self.name} PMPI_{self.name}: {handler}, {len(self.parameters)}, "
            f"{groups}, {look_up(KINDS, self.stem)}, {self.semantics()}, Role::{self.role()};\n"
        )


def standard_functions() -> Iterator[Function]:
    """The C interface, with the large-count forms."""
    pympistandard.use_api_version(1)
    for procedure in pympistandard.all_iso_c_procedures():
        for form in filter(
            None, [procedure.express.iso_c, procedure.express.embiggen.iso_c]
        ):
            parameters = [
                Parameter(
                    it.name,
                    position,
                    it.base_type,
                    bool(it.array),
                    it.pointer_level > 0,
                )
                for position, it in enumerate(form.parameters)
            ]
            yield Function(form.name.removeprefix("MPI_"), parameters)


def source() -> str:
    """The text of the generated file."""
    functions = {it.name: it for it in standard_functions()}
    for name, arity in REMOVED_ARITIES.items():
        functions[name] = Function(
            name, [Parameter("", position) for position in range(arity)]
        )
    names = sorted(name for name in functions if not re.fullmatch(NOT_WRAPPED, name))
    rows = "".join(functions[name].row(index) for index, name in enumerate(names))
    return (
        "//! Written by `generate.py`: change that, not this.\n"
        "//!\n"
        "//! A row has a function's index, names, handler, arity, groups, kind, semantics and role.\n\n"
        f"crate::function::table! {{\n{rows}}}\n"
    )


def main() -> None:
    """Writes or checks the file."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="fail if the file is out of date"
    )
    if not parser.parse_args().check:
        TARGET.write_text(source())
    elif TARGET.read_text() != source():
        sys.exit(f"{TARGET} is out of date: run {__file__}")


if __name__ == "__main__":
    main()
