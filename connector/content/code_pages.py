"""Python's codecs for the code page numbers that Windows programs write into their files."""

from connector.content.decoding import codec_name

_NAMES = {
    1200: "utf-16-le", 10000: "mac-roman", 10007: "mac-cyrillic", 10029: "mac-latin2", 20127: "ascii", 20866: "koi8-r",
    21866: "koi8-u", 32768: "mac-roman", 38598: "iso-8859-8", 50220: "iso-2022-jp", 50221: "iso-2022-jp",
    50222: "iso-2022-jp", 51932: "euc-jp", 51949: "euc-kr", 52936: "hz", 54936: "gb18030",
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 16)},
}  # fmt: skip
_OF_FONT_CHARSET = {
    77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 88: 10029, 89: 10007, 128: 932, 129: 949, 130: 1361, 134: 936,
    136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
    254: 437, 255: 850,
}  # fmt: skip


def known_codec(code_page: int | None) -> str | None:
    return codec_name(_NAMES.get(code_page or 0, f"cp{code_page}"))


def codec(code_page: int) -> str:
    """An unknown code page is read as Western."""
    return known_codec(code_page) or "cp1252"


def font_codec(charset: int | None) -> str | None:
    """The codec for a Windows font's character set, unless that is the system's own."""
    return known_codec(_OF_FONT_CHARSET.get(charset or 0))
