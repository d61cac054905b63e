"""What the header of a program or library says: ELF, PE and Mach-O."""

import struct
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, TypeAlias

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError, UnsupportedError
from connector.parsers.base import Input, Parser

Header: TypeAlias = dict[str, str]

_BYTE_ORDERS = {"<": "little-endian", ">": "big-endian"}
_ELF_KINDS = {1: "object file", 2: "executable", 3: "shared library", 4: "core dump"}
_ELF_SYSTEMS = {1: "HP-UX", 2: "NetBSD", 3: "Linux", 6: "Solaris", 7: "AIX", 9: "FreeBSD", 12: "OpenBSD"}
_ELF_MACHINES = {
    2: "SPARC", 3: "x86", 4: "68000", 8: "MIPS", 20: "PowerPC", 21: "PowerPC64", 22: "S/390", 40: "ARM", 43: "SPARC64",
    50: "Itanium", 62: "x86-64", 183: "ARM64", 243: "RISC-V", 258: "LoongArch",
}  # fmt: skip
_ELF_INTERPRETER = 3
_PE_MACHINES = {0x14C: "x86", 0x1C0: "ARM", 0x1C4: "ARM", 0x200: "Itanium", 0x8664: "x86-64", 0xAA64: "ARM64"}
_PE_SUBSYSTEMS = {1: "Windows driver", 2: "Windows", 3: "Windows console", 10: "EFI", 11: "EFI", 12: "EFI"}
_PE_LIBRARY, _PE_64_BITS = 0x2000, 0x20B
_MACH_O = {0xFEEDFACE: "32", 0xFEEDFACF: "64"}
_MACH_O_UNIVERSAL = {b"\xca\xfe\xba\xbe": 20, b"\xca\xfe\xba\xbf": 32}  # the size of each architecture's entry
_MACH_O_KINDS = {1: "object file", 2: "executable", 4: "core dump", 6: "shared library", 8: "bundle"}
_MACH_O_MACHINES = {7: "x86", 0x1000007: "x86-64", 12: "ARM", 0x100000C: "ARM64", 18: "PowerPC", 0x1000012: "PowerPC64"}
_FIRST_JAVA_VERSION = 45  # a class file has the universal magic, and its version where the count is


@dataclass(frozen=True)
class ExecutableParser(Parser):
    name = "executable"
    media_types = frozenset(
        f"application/x-{kind}"
        for kind in ("elf", "executable", "sharedlib", "object", "coredump", "msdownload", "mach-o")
    )
    cost = 1

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        with source.path.open("rb") as file:
            try:
                header = {label: value for label, value in _read_header(file).items() if value}
            except struct.error:
                raise ParseError("the program's header is damaged or incomplete", "restore the file") from None
        with out.sections() as flow:
            for label, value in header.items():
                metadata.add("executable:" + label.lower().replace(" ", "-"), value)
                flow.paragraph(f"{label}: {value}")


def _read(file: IO[bytes], offset: int, layout: str) -> tuple[int, ...]:
    file.seek(min(offset, file.seek(0, 2)))
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _machine(names: dict[int, str], number: int) -> str:
    return names.get(number, f"{number:#x}")


def _read_header(file: IO[bytes]) -> Header:
    magic = file.read(4)
    if magic == b"\x7fELF":
        return _elf(file)
    if magic.startswith(b"MZ"):
        return _portable_executable(file)
    if magic in _MACH_O_UNIVERSAL and (count := _read(file, 4, ">I")[0]) < _FIRST_JAVA_VERSION:
        machines = (_read(file, 8 + index * _MACH_O_UNIVERSAL[magic], ">I")[0] for index in range(count))
        return {"Format": "Mach-O universal", "Machine": ", ".join(_machine(_MACH_O_MACHINES, m) for m in machines)}
    for order, spelled in _BYTE_ORDERS.items():
        if bits := _MACH_O.get(_read(file, 0, f"{order}I")[0]):
            machine, kind = _read(file, 4, f"{order}I4xI")
            return {
                "Format": "Mach-O",
                "Kind": _MACH_O_KINDS.get(kind, ""),
                "Machine": _machine(_MACH_O_MACHINES, machine),
                "Bits": bits,
                "Byte order": spelled,
            }
    raise UnsupportedError("it is not an ELF, PE or Mach-O file")


def _elf(file: IO[bytes]) -> Header:
    width, encoding, system = _read(file, 4, "BBxB")
    order, wide = ">" if encoding == 2 else "<", width == 2
    kind, machine, table, step, count = _read(file, 16, order + ("HH12xQ14xHH" if wide else "HH8xI10xHH"))
    # A position-independent program has a library's type, but names the loader that runs it.
    if kind == 3 and any(_read(file, table + n * step, f"{order}I")[0] == _ELF_INTERPRETER for n in range(count)):
        kind = 2
    return {
        "Format": "ELF",
        "Kind": _ELF_KINDS.get(kind, ""),
        "Machine": _machine(_ELF_MACHINES, machine),
        "Bits": "64" if wide else "32",
        "Byte order": _BYTE_ORDERS[order],
        "System": _ELF_SYSTEMS.get(system, ""),
    }


def _portable_executable(file: IO[bytes]) -> Header:
    [header] = _read(file, 0x3C, "<I")
    file.seek(header)
    if file.read(4) != b"PE\0\0":
        return {"Format": "MZ", "Kind": "executable", "Bits": "16"}
    machine, stamp, flags, magic, subsystem = _read(file, header + 4, "<H2xI10xHH66xH")
    return {
        "Format": "PE",
        "Kind": "shared library" if flags & _PE_LIBRARY else "executable",
        "Machine": _machine(_PE_MACHINES, machine),
        "Bits": "64" if magic == _PE_64_BITS else "32",
        "Byte order": _BYTE_ORDERS["<"],
        "System": _PE_SUBSYSTEMS.get(subsystem, ""),
        "Link time": datetime.fromtimestamp(stamp, UTC).isoformat() if stamp else "",  # a hash in reproducible builds
    }
