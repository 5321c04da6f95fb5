"""Describes what users script against as sets of lines, so that two versions can be compared.

A later version keeps its promise if it has every line of the release's.
"""

import ctypes
import json
import os
import pathlib
import re
import subprocess
import sys

from google.protobuf import descriptor_pb2

SOURCE = pathlib.Path(__file__).parents[2]
HEADER_FOLDERS = [SOURCE / "client-lib/include", SOURCE / "client-lib/hipblaslt/include",
                  SOURCE / "proto"]
HEADERS = ["gemmd/gemmd.h", "gemmd/foreign.h", "gemmd/interop.h", "hipblaslt/hipblaslt.h",
           "hipblaslt/hipblaslt-ext-op.h"]
LIBRARIES = ["libgemmd.so.0", "libgemmd-interop.so.0", "libgemmd-hipblaslt.so.0",
             "libgemmd-blas.so"]
OURS = re.compile("gemmd|hip|rocblas", re.IGNORECASE)
PROBLEM = ["-m", "48", "-n", "32", "-k", "16"]


def output(*argv, **options):
    result = subprocess.run(list(map(str, argv)), capture_output=True, check=False, **options)
    if result.returncode != 0:
        raise AssertionError(f"{argv}: {result.stdout}{result.stderr}")
    return result.stdout


def text(*argv, **options):
    return output(*argv, encoding="utf-8", **options)


def type_of(node):
    """Without the place in the source by which clang knows a type that has no name."""
    return re.sub(r"\((unnamed|anonymous)[^)]*\)", "(unnamed)", node["type"]["qualType"])


def struct_lines(name, node):
    """A struct that states its own size may grow at its end. No other may change."""
    inner = node.get("inner", [])
    members = [member for member in inner if member["kind"] == "FieldDecl"]
    for index, member in enumerate(members):
        yield f"{name} member {index}: {type_of(member)} {member.get('name', '')}"
    if members and members[0].get("name") != "struct_size":
        yield f"{name} has {len(members)} members"
    for index, nested in enumerate(n for n in inner if n["kind"] == "RecordDecl"):
        yield from struct_lines(f"{name}.{index}", nested)


def first_value(node):
    return node.get("value") or first_value(node["inner"][0])


def enum_lines(node):
    value = -1
    for constant in node["inner"]:
        value = int(first_value(constant["inner"][0])) if "inner" in constant else value + 1
        yield f"{constant['name']} = {value}"


def declaration_lines(node, following):
    """A struct with no name is known by the typedef that follows it."""
    name = node.get("name") or following.get("name", "")
    if not OURS.match(name) and node["kind"] != "EnumDecl":
        return
    if node["kind"] == "RecordDecl":
        yield from struct_lines(name, node)
    elif node["kind"] == "EnumDecl":
        yield from filter(OURS.match, enum_lines(node))
    elif "type" in node:
        yield f"{name}: {type_of(node)}"


def macro_lines(definitions):
    """Constants keep their values, but for the version's. Of other macros the name must stay."""
    for name, parameters, body in re.findall(r"(?m)^#define (\w+)(\(.*?\))? (.+)$", definitions):
        if OURS.match(name):
            yield f"macro {name}" + ("" if parameters or "VERSION" in name else f" {body}")


def headers(folders):
    source = "".join(f"#include <{header}>\n" for header in HEADERS)
    clang = ["clang", "-x", "c", "-DGEMMD_HIPBLASLT_WITHOUT_HIP", *(f"-I{f}" for f in folders), "-"]
    nodes = json.loads(text(*clang, "-fsyntax-only", "-Xclang", "-ast-dump=json", input=source))
    lines = set(macro_lines(text(*clang, "-E", "-dM", input=source)))
    for node, following in zip(nodes["inner"], nodes["inner"][1:] + [{}]):
        lines.update(declaration_lines(node, following))
    return lines


def protocol(folder):
    compiled = output("protoc-c", f"-I{folder}", "-o/dev/stdout", folder / "gemmd.proto")
    file = descriptor_pb2.FileDescriptorSet.FromString(compiled).file[0]
    return {
        f"{message.name}.{field.name} = {field.number}: type {field.type}{field.type_name}, "
        f"label {field.label}, in a oneof: {field.HasField('oneof_index')}"
        for message in file.message_type for field in message.field
    }


def symbols(build):
    """With their versions, since a program asks for those."""
    return {
        f"{library} {line.split()[-1]}"
        for library in LIBRARIES
        for line in text("nm", "-D", "--defined-only", build / "lib" / library).splitlines()
    }


def solutions(build):
    return set(text(build / "tests/list_solutions").split())


def flags(build):
    gemmctl = build / "bin/gemmctl"
    names = re.findall(r"(?m)^  ([a-z-]+(?: [a-z]+)?)  +[A-Z]", text(gemmctl, "--help"))
    commands = {f"gemmctl {name}": [gemmctl, *name.split()] for name in names}
    lines = set()
    for name, argv in {**commands, "gemmd": [build / "bin/gemmd"]}.items():
        for short, long in re.findall(r"(?m)^ +(?:(-\w), )?(--[\w-]+)", text(*argv, "--help")):
            lines.update(f"{name} {flag}" for flag in [short, long] if flag)
    return lines


def paths_in(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from paths_in(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from paths_in(item, f"{path}[]")


def hold_a_buffer(build):
    """Until this process ends, so that the reports have a client and a buffer."""
    library = ctypes.CDLL(str(build / "lib/libgemmd.so.0"))
    conn, buffer = ctypes.c_uint64(), ctypes.c_uint64()
    assert library.gemmd_connect(None, ctypes.byref(conn)) == 0
    assert library.gemmd_buffer_create(conn, 2, ctypes.c_uint64(64), ctypes.byref(buffer)) == 0


def report_fields(build, folder):
    """The JSON fields and the metrics, from the daemon that GEMMD_SOCKET names."""
    gemmctl, array, table = build / "bin/gemmctl", folder / "w.safetensors", folder / "table.yaml"
    header = b'{"t": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}'
    array.write_bytes(len(header).to_bytes(8, "little") + header + bytes(4))
    hold_a_buffer(build)
    text(gemmctl, "bench", *PROBLEM)
    lines = set()
    for name, *arguments in [
        ["retune", *PROBLEM], ["explain", *PROBLEM], ["buffers load", array], ["devices"],
        ["stats"], ["clients"], ["buffers"], ["log"], ["check-numerics"], ["reload"], ["doctor"],
        ["tuning list"], ["tuning export", table], ["tuning forget", "--all"],
        ["tuning import", table], ["buffers remove", "w/t"],
    ]:
        answer = text(gemmctl, *name.split(), *arguments, "--json")
        lines.update(paths_in(json.loads(answer), f"{name}: "))
    metrics = text(gemmctl, "stats", "--prometheus")
    return lines | {f"metric {kind}" for kind in re.findall(r"(?m)^# TYPE (.*)", metrics)}


PYTHON_NAMES = """
import gemmd, inspect
def describe(path, value):
    print(path)
    if inspect.isfunction(value):
        for index, parameter in enumerate(inspect.signature(value).parameters.values()):
            place = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"argument {index}"
            print(path, place, parameter.name)
    elif inspect.isclass(value) and not issubclass(value, Exception):
        for name in dir(value):
            if not name.startswith("_") and name not in dir(int) + dir(tuple):
                describe(f"{path}.{name}", getattr(value, name))
for name in gemmd.__all__:
    describe(name, getattr(gemmd, name))
"""


def python_names(build, source):
    environment = {**os.environ, "PYTHONPATH": str(source / "client-lib/python"),
                   "GEMMD_LIBRARY": str(build / "lib/libgemmd.so.0")}
    return set(text(sys.executable, "-B", "-c", PYTHON_NAMES, env=environment).splitlines())
