"""Small Unicode PST files (MS-PST), since no free program writes them.

An item is a dictionary of properties by number. Under the keys `recipients` and `attachments` it has lists of such
dictionaries. A folder is its name and a list of items and folders.
"""

import struct
import zlib
from itertools import accumulate, count
from uuid import UUID

ATTACHED_DATA, ATTACH_METHOD = 0x3701, 0x3705
_PAGE, _LARGEST_IN_HEAP = 512, 1000
_ROOT_FOLDER, _STORE, _NAME_MAP, _ATTACHMENT_TABLE, _RECIPIENT_TABLE, _ROW_ID = 0x122, 0x21, 0x61, 0x671, 0x692, 0x67F2


def pst(content, names=(), offline=False):
    """`names` holds the set and the number or text of each named property, from 0x8000 on."""
    file = _File()
    file.nodes.append((_STORE, *file.properties({0x3001: "Store"}), 0))
    file.nodes.append((_NAME_MAP, *file.properties(_name_map(names or [(UUID(int=1), "Unused")])), 0))
    file.folder(_ROOT_FOLDER, _ROOT_FOLDER, "", content)
    return file.finish(b"SO" if offline else b"SM")


def _name_map(names):
    entries = strings = b""
    for index, (_, name) in enumerate(names):
        is_text = isinstance(name, str)
        entries += struct.pack("<IHH", len(strings) if is_text else name, (index + 3) << 1 | is_text, index)
        strings += struct.pack("<I", 2 * len(name)) + name.encode("utf-16-le") if is_text else b""
    return {1: 251, 2: b"".join(guid.bytes_le for guid, _ in names), 3: entries, 4: strings}


def _crc(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def _signature(offset, block):
    return ((offset ^ block) >> 16 ^ offset ^ block) & 0xFFFF


def _encoded(value):
    """The type and the bytes of a value. A tuple holds both already."""
    if isinstance(value, tuple):
        return value
    if isinstance(value, list):
        texts = [text.encode("utf-16-le") for text in value]
        starts = list(accumulate(map(len, texts), initial=4 + 4 * len(texts)))[:-1]
        return 0x101F, struct.pack(f"<{len(texts) + 1}I", len(texts), *starts) + b"".join(texts)
    if isinstance(value, int):
        return 0x03, struct.pack("<I", value)
    return (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)


def _heap(client, parts):
    """Part n, counted from 1, has the id n << 5. The first is the root."""
    body = b"".join(parts)
    body += bytes(len(body) % 2)
    offsets = accumulate(map(len, parts), initial=12)
    head = struct.pack("<HBBI4x", 12 + len(body), 0xEC, client, 1 << 5)
    return head + body + struct.pack(f"<{len(parts) + 3}H", len(parts), 0, *offsets)


class _File:
    def __init__(self):
        self.data, self.nodes, self._blocks, self._numbers = bytearray(0x4800), [], [], count(0x400)

    def folder(self, node, parent, name, content):
        self.nodes.append((node, *self.properties({0x3001: name}), parent))
        for each in content:
            if isinstance(each, tuple):
                self.folder(self._node(0x02), node, *each)
            else:
                self.nodes.append((self._node(each.get("node_type", 0x04)), *self._message(each), node))

    def properties(self, values, subnodes=()):
        """The blocks of a property context and of its subnodes."""
        parts, records, subnodes = [], b"", list(subnodes)
        for number in sorted(key for key in values if isinstance(key, int)):
            kind, data = _encoded(values[number])
            if len(data) > _LARGEST_IN_HEAP:
                subnodes.append((node := self._node(0x1F), self._block(data), 0))
                data = struct.pack("<I", node)
            elif kind != 0x03 and data:
                parts.append(data)
                data = struct.pack("<I", len(parts) + 2 << 5)
            records += struct.pack("<HH4s", number, kind, data)
        heap = _heap(0xBC, [struct.pack("<4BI", 0xB5, 2, 6, 0, 2 << 5), records, *parts])
        entries = b"".join(struct.pack("<3Q", *entry) for entry in sorted(subnodes))
        return self._block(heap), entries and self._block(struct.pack("<BBH4x", 2, 0, len(subnodes)) + entries, 2)

    def finish(self, client):
        nodes = [struct.pack("<3QI4x", node, data, sub or 0, parent) for node, data, sub, parent in sorted(self.nodes)]
        roots = *self._tree(0x81, nodes), *self._tree(0x80, self._blocks)
        self.data[:16] = struct.pack("<4s4x2sHHBB", b"!BDN", client, 23, 19, 1, 1)
        struct.pack_into("<Q24x4QB", self.data, 184, len(self.data), *roots, 2)
        self.data[512] = 0x80
        struct.pack_into("<I", self.data, 524, _crc(self.data[8:524]))
        struct.pack_into("<I", self.data, 4, _crc(self.data[8:479]))
        return bytes(self.data)

    def _node(self, kind):
        return next(self._numbers) << 5 | kind

    def _message(self, item):
        attachments = [(self._node(0x05), *self._attachment(each)) for each in item.get("attachments", ())]
        subnodes = [(node, data, sub or 0) for node, data, sub in attachments]
        if attachments:
            subnodes.append((_ATTACHMENT_TABLE, self._table([{_ROW_ID: node} for node, _, _ in attachments]), 0))
        if rows := [{_ROW_ID: at, **row} for at, row in enumerate(item.get("recipients", ()))]:
            subnodes.append((_RECIPIENT_TABLE, self._table(rows), 0))
        return self.properties({0x001A: "IPM.Note", **item}, subnodes)

    def _attachment(self, values):
        if not isinstance(inner := values.get(ATTACHED_DATA), dict):
            return self.properties({ATTACH_METHOD: 1, **values})
        node, (data, sub) = self._node(0x04), self._message(inner)
        reference = {ATTACH_METHOD: 5, ATTACHED_DATA: (0x0D, struct.pack("<II", node, 0))}
        return self.properties({**values, **reference}, [(node, data, sub or 0)])

    def _table(self, rows):
        """A table context whose rows have the same columns, of four bytes each."""
        parts, matrix, width = [], b"", 4 * len(rows[0])
        for row in rows:
            for kind, data in map(_encoded, row.values()):
                parts += [data] * (kind != 0x03)
                matrix += data if kind == 0x03 else struct.pack("<I", len(parts) + 4 << 5)
            matrix += b"\xff"
        columns = sorted((number, _encoded(value)[0], at) for at, (number, value) in enumerate(rows[0].items()))
        head = struct.pack("<BB4HII4x", 0x7C, len(columns), width, width, width, width + 1, 2 << 5, 4 << 5)
        head += b"".join(struct.pack("<3HBB", kind, number, 4 * at, 4, at) for number, kind, at in columns)
        index = b"".join(struct.pack("<II", row[_ROW_ID], at) for at, row in enumerate(rows))
        return self._block(_heap(0x7C, [head, struct.pack("<4BI", 0xB5, 4, 4, 0, 3 << 5), index, matrix, *parts]))

    def _block(self, data, internal=0):
        block, offset = next(self._numbers) << 2 | internal, len(self.data)
        trailer = struct.pack("<HHIQ", len(data), _signature(offset, block), _crc(data), block)
        self.data += data + bytes(-(len(data) + 16) % 64) + trailer
        self._blocks.append(struct.pack("<QQHH4x", block, offset, len(data), 2))
        return block

    def _tree(self, kind, entries, level=0):
        """The id and the offset of a B-tree's root page."""
        size, pages = len(entries[0]), []
        for start in range(0, len(entries), most := 488 // size):
            self.data += bytes(-len(self.data) % _PAGE)
            own, page, offset = entries[start : start + most], next(self._numbers) << 2, len(self.data)
            body = struct.pack("<488s4B4x", b"".join(own), len(own), most, size, level)
            self.data += body + struct.pack("<BBHIQ", kind, kind, _signature(offset, page), _crc(body), page)
            pages.append(own[0][:8] + struct.pack("<QQ", page, offset))
        return self._tree(kind, pages, level + 1) if len(pages) > 1 else (page, offset)
