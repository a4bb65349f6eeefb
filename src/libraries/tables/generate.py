"""Writes what follows from the libraries' tables (table.py).

generate.py code FOLDER OUTPUT INCLUDE...   one library's entry points, front and declarations
generate.py manual PAGE                     the list of all libraries' functions
"""

import os
import re
import sys
from pathlib import Path

from table import Function, Library, TableError, read_library

NOTICE = "/* Generated from the tables in src/libraries. */"


def write_if_changed(path: Path, lines: list[str]) -> None:
    text = "\n".join(lines) + "\n"
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def prototype(library: Library, function: Function) -> str:
    parameters = ", ".join(function.parameters) or "void"
    return f"{function.result or library.facts['status']} {function.name}({parameters})"


def declarations(library: Library, functions: list[Function]) -> list[str]:
    return [
        NOTICE,
        "#pragma once",
        "#pragma GCC visibility push(default)",
        '#ifdef __cplusplus\nextern "C" {\n#endif',
        *(f"{prototype(library, function)};" for function in functions),
        "#ifdef __cplusplus\n}\n#endif",
        "#pragma GCC visibility pop",
    ]


def short_names(functions: list[Function]) -> list[str]:
    names = [one.name for one in functions if re.search(r"_v2(_64)?$", one.name)]
    return [NOTICE, "#pragma once", *(f"#define {n.replace('_v2', '')} {n}" for n in names)]


def definitions_head(library: Library, own_headers: list[str]) -> list[str]:
    """A header may make a function's name a macro for that of its successor."""
    return [
        NOTICE,
        *(f"#include <{header}>" for header in library.facts["headers"].split()),
        *(f'#include "{header}"' for header in own_headers),
        *(f"#undef {function.name}" for function in library.functions),
    ]


def entries(library: Library) -> list[str]:
    facts = library.facts
    own_headers = ["libraries/common/call.h", *facts["implementation"].split()]
    statuses = (
        facts[key] for key in ("not_supported", "no_memory", "device_failed", "internal_error")
    )
    lines = [
        *definitions_head(library, own_headers),
        f"constexpr anywarp::libraries::Statuses kStatuses{{{', '.join(statuses)}}};",
        "#pragma GCC visibility push(default)",
    ]
    for function in library.functions:
        body = f"return anywarp::{facts['namespace']}::{function.target}({function.arguments()});"
        if function.target.endswith(")"):
            body = f"using namespace anywarp::{facts['namespace']}; return {function.target};"
        if not function.result:
            shown = function.name.replace("_v2", "")
            frame = f"anywarp::libraries::call<{facts['status']}>"
            body = f'return {frame}("{shown}", kStatuses, [&] {{ {body} }});'
        lines.append(f'extern "C" {prototype(library, function)} {{ {body} }}')
    # These read no argument, so one signature serves.
    for name in library.absent:
        lines.append(f'extern "C" int absent_{name}() __asm__("{name}");')
        refusal = f'anywarp::libraries::refuse_absent("{name}", kStatuses)'
        lines.append(f"int absent_{name}() {{ return {refusal}; }}")
    return [*lines, "#pragma GCC visibility pop"]


def front(library: Library) -> list[str]:
    facts = library.facts
    sonames = "".join(f'"{soname}", ' for soname in facts["sonames"].split())
    fields = f'"{facts["title"]}", kSonames, "{facts["package"]}"'
    lines = [
        *definitions_head(library, ["libraries/common/front.h"]),
        f"constexpr const char* kSonames[]{{{sonames}nullptr}};",
        f"constexpr anywarp::abi::LibraryFront kFront{{{fields}}};",
        "#pragma GCC visibility push(default)",
    ]
    for function in library.functions:
        result = function.result or facts["status"]
        otherwise = facts["not_loaded"]
        if result != facts["status"]:
            otherwise = f"anywarp::libraries::without_library<{result}>()"
        signature = f"{result} (*)({', '.join(function.parameters)})"
        lines += [
            f'extern "C" {prototype(library, function)} {{',
            "  static void* found;",
            f'  void* target = anywarp::libraries::target_of(found, kFront, "{function.name}");',
            f"  if (target == nullptr) return {otherwise};",
            f"  return reinterpret_cast<{signature}>(target)({function.arguments()});",
            "}",
        ]
    return [*lines, "#pragma GCC visibility pop"]


def exports(library: Library) -> list[str]:
    version = library.facts["symbol_version"]
    names = [function.name for function in library.functions] + library.absent
    return [
        f"{'' if version == 'none' else version} {{",
        "global:",
        *(f"  {name};" for name in names),
        "local: *;\n};",
    ]


def write_code(folder: Path, output: Path, includes: list[Path]) -> None:
    library = read_library(folder)
    write_if_changed(output / "entries.cpp", entries(library))
    write_if_changed(output / "front.cpp", front(library))
    write_if_changed(output / "exports.map", exports(library))
    for header in {function.header for function in library.functions}:
        functions = [function for function in library.functions if function.header == header]
        for include in includes:
            stem = include / "anywarp" / header
            write_if_changed(Path(f"{stem}_functions.h"), declarations(library, functions))
            write_if_changed(Path(f"{stem}_short_names.h"), short_names(functions))


def family_name(names: list[str]) -> str:
    """As in cublas{S,D}axpy[_64]."""
    names = [name.replace("_v2", "") for name in names]
    plain = list(dict.fromkeys(name.removesuffix("_64") for name in names))
    if len(plain) == len(names):
        plain = names
    name = plain[0]
    if len(plain) > 1:
        head = os.path.commonprefix(plain)
        tail = os.path.commonprefix([one[len(head) :][::-1] for one in plain])[::-1]
        middles = (one[len(head) : len(one) - len(tail)] for one in plain)
        name = f"{head}{{{','.join(middles)}}}{tail}"
    return f"`{name}{'[_64]' if len(plain) < len(names) else ''}`"


def manual() -> list[str]:
    lines = [
        "# The libraries' functions",
        "",
        "All that anywarp has of [cuBLAS and its kin](libraries.md). This page is generated from the tables",
        "in `src/libraries`.",
    ]
    tables = Path(__file__).resolve().parents[1].glob("*/library.api")
    libraries = [read_library(table.parent) for table in tables]
    for library in sorted(libraries, key=lambda library: library.facts["title"].lower()):
        counts = f"{len(library.functions)} functions. {len(library.absent)} others are absent."
        lines += [
            "",
            f"## {library.facts['title']}",
            "",
            counts,
            "",
            "| | Functions |",
            "|---|---|",
        ]
        lines += [
            f"| {section.title} | {', '.join(map(family_name, section.families))} |"
            for section in library.sections
            if section.families
        ]
    return lines


def main() -> None:
    command, *paths = sys.argv[1:]
    try:
        if command == "code":
            write_code(Path(paths[0]), Path(paths[1]), [Path(path) for path in paths[2:]])
        else:
            write_if_changed(Path(paths[0]), manual())
    except TableError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
