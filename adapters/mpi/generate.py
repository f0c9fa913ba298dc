#!/usr/bin/env python3
"""Writes src/generated.rs, the table of MPI functions, from the MPI Forum's pympistandard 0.2.0."""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import pympistandard  # type: ignore[import-untyped]
from rows import Function, Parameter
from rules import NOT_WRAPPED, REMOVED_ARITIES

TARGET = Path(__file__).parent / "src" / "generated.rs"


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
