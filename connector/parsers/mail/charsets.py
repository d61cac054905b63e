"""The charset labels of mail, which senders' programs are known to get wrong."""

from contextlib import suppress

from connector.content.decoding import decode


def decode_labelled(data: bytes, label: str | None = None) -> str:
    """A label counts unless the bytes contradict it: by being UTF-8, or by being mostly invalid in it."""
    is_seven_bit_code = data.isascii() and (label or b"\x1b" in data)
    if not is_seven_bit_code and b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    text = decode(data, label)
    if label and 2 * text.count("\ufffd") > len(text) - len(text.encode("ascii", "ignore")):
        return decode(data)
    return text
