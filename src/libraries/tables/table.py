"""Reads the tables that list a library's functions.

A library's folder has `library.api` and any number of other `.api` files. A line is one of these,
and goes on in the lines after it that are indented:

    # a comment
    key: value                  a fact about the library; see FACTS
    declared_in: NAME           the header anywarp/NAME_functions.h declares what follows
    ## Title                    of what follows, in the manual
    forms NAME: X=S T=float | X=D T=double
    each NAME...                what follows exists in each combination of these forms
    [TYPE] name{X}(const {T}* x, int n) = function<{T}>
    absent: name{X} ...         NVIDIA's library has these, and ours refuses them when called

A function is called with the same arguments in the library's namespace. With no TYPE it returns a
status, through libraries::call. Those named NAME_v2 or NAME_v2_64 also get macros without the _v2,
in anywarp/NAME_short_names.h. A value in a form has no spaces; write ~ for one. What follows the =
may also be a whole call, as in `= function(n, Vector(x))`, which picks its own arguments.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FACTS = {
    "title": "as in cuBLAS",
    "sonames": "ours first, then those of NVIDIA's earlier releases that also serve on a GPU",
    "symbol_version": "the version that NVIDIA's symbols have, or none",
    "package": "NVIDIA's, on PyPI",
    "headers": "those of the toolkit that together declare every function",
    "implementation": "the headers under src/ that declare our functions",
    "namespace": "theirs, inside anywarp",
    "status": "the type of a status, of which 0 is success",
    "not_loaded": "the status when no library can be loaded",
    "not_supported": "this and the next three are libraries::Statuses",
    "no_memory": "",
    "device_failed": "",
    "internal_error": "",
}
Form = dict[str, str]


class TableError(Exception):
    """A table is malformed."""


@dataclass
class Function:
    name: str
    result: str  # empty for a status
    parameters: list[str]
    target: str
    header: str

    def arguments(self) -> str:
        # A parameter's name is its last word outside brackets.
        names = (re.findall(r"\w+", re.sub(r"\[.*", "", one))[-1] for one in self.parameters)
        return ", ".join(names)


@dataclass
class Section:
    title: str
    families: list[list[str]] = field(default_factory=list)  # the names that each line gives


@dataclass
class Library:
    facts: dict[str, str] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)


def logical_lines(path: Path) -> Iterator[str]:
    for line in re.sub(r"\n[ \t]+", " ", path.read_text()).splitlines():
        if line.strip() and (line.startswith("## ") or not line.startswith("#")):
            yield line.strip()


def expand(text: str, forms: list[list[Form]]) -> list[str]:
    texts = []
    for combination in itertools.product(*forms):
        values = {key: value for form in combination for key, value in form.items()}
        texts.append(text.format_map(values).replace("~", " "))
    return list(dict.fromkeys(texts))


def parse_function(line: str, header: str) -> Function:
    match = re.fullmatch(r"(.*?)\s*(\w+)\((.*)\)\s*=\s*(.+)", line)
    if not match:
        raise TableError("this is no function")
    parameters = [one.strip() for one in match[3].split(",") if one.strip() not in ("", "void")]
    return Function(match[2], match[1], parameters, match[4], header)


def read_table(path: Path, library: Library, forms: dict[str, list[Form]]) -> None:
    chosen: list[list[Form]] = []
    header = ""
    for line in logical_lines(path):
        key, _, value = (part.strip() for part in line.partition(":"))
        try:
            if line.startswith("## "):
                library.sections.append(Section(line[3:]))
            elif key in FACTS:
                library.facts[key] = f"{library.facts.get(key, '')} {value}".strip()
            elif key == "declared_in":
                header = value
            elif key == "absent":
                library.absent += [name for word in value.split() for name in expand(word, chosen)]
            elif key.startswith("forms "):
                forms[key.split()[1]] = [
                    dict(pair.split("=", 1) for pair in form.split()) for form in value.split("|")
                ]
            elif line.split()[0] == "each":
                chosen = [forms[name] for name in line.split()[1:]]
            elif not header or not library.sections:
                raise TableError("a function needs a `declared_in` and a title before it")
            else:
                family = [parse_function(text, header) for text in expand(line, chosen)]
                library.functions += family
                library.sections[-1].families.append([function.name for function in family])
        except (KeyError, ValueError, TableError) as error:
            raise TableError(f"{path}: {error!r} in: {line}") from None


def read_library(folder: Path) -> Library:
    library = Library()
    forms: dict[str, list[Form]] = {}
    for path in sorted(folder.glob("*.api"), key=lambda path: (path.stem != "library", path)):
        read_table(path, library, forms)
    if missing := FACTS.keys() - library.facts.keys():
        raise TableError(f"{folder}: no table gives {', '.join(sorted(missing))}")
    names = sorted([function.name for function in library.functions] + library.absent)
    if twice := {one for one, other in itertools.pairwise(names) if one == other}:
        raise TableError(f"{folder}: listed twice: {', '.join(sorted(twice))}")
    return library
