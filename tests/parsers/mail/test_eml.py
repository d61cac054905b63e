import base64
import datetime
from email.message import EmailMessage

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

from connector.model import Limits
from connector.parsers.mail import EmlParser, MboxParser, MhtmlParser
from connector.parsers.mail.message import PAGE_CHARACTERS
from tests.support.containers import members, parse_bytes, text_of

RUSSIAN = "Добрый день! Направляю вам договор аренды и счёт на оплату за прошлый месяц."


@pytest.fixture
def parse(tmp_path):
    return lambda data, parser=None, **fields: parse_bytes(parser or EmlParser(), tmp_path, bytes(data), **fields)


def mail(body="The body.", subject="Budget"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Zoë <zoe@example.org>", "bob@example.org", subject
    message["Date"] = "Tue, 03 Mar 2026 09:30:00 +0100"
    message.set_content(body)
    return message


def multipart(*parts, kind=b"mixed"):
    body = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return b"Subject: s\nContent-Type: multipart/" + kind + b"; boundary=b\n\n" + body + b"--b--\n"


def test_the_colour_codes_in_a_mailed_log_do_not_join_its_words(parse):
    assert text_of(parse(b"MIME-Version: 1.0\n\n\x1b[31mbackup\x1b[0m failed")) == "backup failed"


def test_a_message_is_one_page_under_its_decoded_headers(parse):
    result = parse(mail(subject="Größe 報告"))
    [page] = result.pages
    assert (page.kind, page.heading) == ("page", "Größe 報告")
    assert page.text == (
        "From: Zoë <zoe@example.org>\nTo: bob@example.org\nDate: Tue, 03 Mar 2026 09:30:00 +0100\n"
        "Subject: Größe 報告\n\nThe body."
    )
    facts = [result.metadata.get(key) for key in ("title", "author", "created")]
    assert facts == ["Größe 報告", "Zoë <zoe@example.org>", "2026-03-03T09:30:00+01:00"]


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("Größe".encode(), "Größe"),
        (RUSSIAN.encode("cp1251"), RUSSIAN),
        (b"=?utf-8?q?Gr=C3?=\n =?utf-8?q?=B6=C3=9Fe?= now", "Größe now"),
        (b"=?iso-8859-1?Q?caf=E9 au lait?=", "café au lait"),
        (b"=?unknown-8bit?B?R3LDtsOfZQ?=", "Größe"),
        (b"=?ks_c_5601-1987?B?" + base64.b64encode("똠방".encode("cp949")) + b"?=", "똠방"),
        (b"=?utf-8?B?A?=", "=?utf-8?B?A?="),
        ("会議".encode("iso-2022-jp"), "会議"),
    ],
)
def test_a_subject_is_read_however_it_is_encoded(parse, written, subject):
    assert parse(b"Subject: " + written + b"\n\nbody").metadata.get("title") == subject


@pytest.mark.parametrize(
    ("label", "charset", "text"),
    [
        ("", "utf-8", "Größe"),
        ("", "koi8-r", RUSSIAN),
        ("us-ascii", "utf-8", "Größe"),
        ("iso-8859-1", "cp1252", "Œuvre “citée”"),
        ("no-such", "cp1251", RUSSIAN),
        ("base64", "utf-8", "plain"),
        ("gb2312", "gbk", "朱镕基"),
        ("utf-16", "utf-16", "Größe"),
        ("utf-7", "utf-7", "Größe"),
        ("iso-2022-jp", "iso-2022-jp", "会議の資料"),
    ],
)
def test_a_body_is_read_in_its_declared_charset_or_else_a_detected_one(parse, label, charset, text):
    head = f'Content-Type: text/plain; charset="{label}"\nContent-Transfer-Encoding: base64\n\n'
    assert text_of(parse(head.encode() + base64.encodebytes(text.encode(charset)))) == text


@pytest.mark.parametrize(
    "save",
    [
        lambda d: d.replace(b"\n", b"\r\n"),
        lambda d: d.replace(b"\n", b"\r"),
        lambda d: b"\xef\xbb\xbf" + d,
        lambda d: b"\n\n" + d,
        lambda d: b"From zoe Tue Mar  3 09:30:00 2026\n" + d,
        lambda d: b"%d\n" % len(d) + d + b"<plist>flags</plist>",
        lambda d: b"X-A: one\ntwo\nX-B : three\n" + d,
    ],
)
def test_a_message_is_the_same_however_it_was_saved(parse, save):
    assert parse(save(bytes(mail()))).pages == parse(mail()).pages


def test_plain_and_html_alternatives_give_the_body_once(parse):
    message = mail(
        "The *quarterly*\nfigures <https://example.org/a/long/link>\n会議の\n資料です\nOnly plain readers see me."
    )
    message.add_alternative("<style>p{}</style><p>The <b>quarterly</b> figures</p>会議の資料です", subtype="html")
    body = text_of(parse(message)).partition("\n\n")[2]
    assert body == "The quarterly figures\n会議の資料です\n\nOnly plain readers see me."


def test_a_word_wrapped_by_flowed_text_is_whole(parse):
    assert text_of(parse(b"Content-Type: text/plain; format=flowed; delsp=yes\n\nmainte \nnance")) == "maintenance"


def test_a_very_long_body_goes_on_in_bounded_sections(parse):
    words = [f"word{number}" for number in range(10_000)]
    result = parse(mail("\n".join(words)))
    assert [page.kind for page in result.pages[:2]] == ["page", "section"]
    assert max(len(page.text) for page in result.pages) <= PAGE_CHARACTERS
    assert text_of(result).split()[-10_000:] == words


def test_a_mail_with_2100_different_headers_is_read(parse):
    result = parse(b"".join(b"X-H%d: v\n" % number for number in range(2100)) + b"Location: x\n" + bytes(mail()))
    assert text_of(result).endswith("The body.")
    assert "mail:to" in list(result.metadata)[:10]
    assert (result.metadata.get("mail:x-h2099"), result.metadata.get("location")) == ("v", None)


def test_attachments_are_members_with_their_own_bytes(parse):
    message, binary = mail(), bytes(range(256))
    message.add_attachment(binary, maintype="application", subtype="pdf", filename="Übersicht 報告.pdf")
    message.add_attachment("attached words", filename="C:\\docs\\notes.txt")
    message.add_attachment(b"x", maintype="image", subtype="png")
    result = parse(message)
    assert members(result) == [
        ("Übersicht 報告.pdf", binary),
        ("notes.txt", b"attached words\n"),
        ("attachment.png", b"x"),
    ]
    assert "attached words" not in text_of(result)


@pytest.mark.parametrize("name", [b'"=?utf-8?q?Gr=C3=B6=C3=9Fe.pdf?="', '"Größe.pdf"'.encode()])
def test_a_file_name_is_read_outside_the_standard_too(parse, name):
    assert members(parse(multipart(b"Content-Type: application/pdf; name=" + name + b"\n\nx"))) == [("Größe.pdf", b"x")]


@pytest.mark.parametrize(("encoding", "encode"), [(b"8bit", bytes), (b"base64", base64.encodebytes)])
def test_an_attached_message_is_a_member_named_by_its_subject(parse, encoding, encode):
    inner = bytes(mail("Inner wörds.", "Re: a/b"))
    result = parse(
        multipart(b"Content-Type: message/rfc822\nContent-Transfer-Encoding: " + encoding + b"\n\n" + encode(inner))
    )
    assert members(result) == [("Re: a b.eml", inner)]


def test_a_digest_holds_messages_and_a_bounce_shows_its_report(parse):
    assert members(parse(multipart(b"\nSubject: one\n\nx", kind=b"digest"))) == [("one.eml", b"Subject: one\n\nx")]
    assert "Status: 5.1.1" in text_of(parse(multipart(b"Content-Type: message/delivery-status\n\nStatus: 5.1.1")))


def test_a_multipart_without_its_boundary_still_shows_its_text(parse):
    assert text_of(parse(b"Content-Type: multipart/mixed; boundary=b\n\nlost words")) == "lost words"


def test_a_mail_that_is_cut_short_gives_what_it_has_and_says_so(parse):
    message = mail()
    message.add_attachment(bytes(3000), maintype="application", subtype="pdf", filename="a.pdf")
    result = parse(bytes(message)[:-1000])
    assert "The body." in result.pages[0].text
    assert "incomplete" in result.failure.message


def test_too_many_or_too_deeply_nested_parts_are_refused(parse):
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=b%d.\n\n--b%d.\n" % (n, n) for n in range(5000))
    assert parse(nested).failure.status == "too_large"
    assert parse(multipart(*[b"\nx"] * 200), limits=Limits(max_members=5)).failure.status == "too_large"


@pytest.fixture(scope="module")
def identity():
    key, name = rsa.generate_private_key(65537, 2048), x509.Name.from_rfc4514_string("CN=test")
    day = datetime.datetime(2026, 1, 1, tzinfo=datetime.UTC)
    return x509.CertificateBuilder(name, name, key.public_key(), 1, day, day).sign(key, hashes.SHA256()), key


def smime(der):
    head = b"Subject: s\nContent-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n"
    return head + base64.encodebytes(der)


def test_signed_mail_is_read_without_its_signature(parse, identity):
    signer = pkcs7.PKCS7SignatureBuilder().set_data(b"Content-Type: text/plain\n\n" + b"signed " * 99)
    signer = signer.add_signer(*identity, hashes.SHA256())
    detached = signer.sign(serialization.Encoding.SMIME, [pkcs7.PKCS7Options.DetachedSignature])
    for data in (detached, smime(signer.sign(serialization.Encoding.DER, []))):
        result = parse(data)
        assert (text_of(result).count("signed"), result.members) == (99, ())


def test_encrypted_mail_keeps_its_headers_and_says_why_it_has_no_body(parse, identity):
    envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(b"secret").add_recipient(identity[0])
    result = parse(smime(envelope.encrypt(serialization.Encoding.DER, [])))
    assert (result.pages[0].text, result.failure.status) == ("Subject: s", "encrypted")


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_each_message_of_a_mailbox_is_a_member(parse, end):
    first = b"Subject: =?utf-8?q?Gr=C3=B6=C3=9Fe?=\n\n>From here\n\nFrom now on we meet\nNote: at nine\n\n"
    deleted = b"X-Mozilla-Status: 0009\nSubject: gone\n\nx\n"
    box = b"".join(b"From - Tue Mar  3 09:30:00 2026\n" + one for one in (first, deleted, b"To: b\n\nlast"))
    result = parse(box.replace(b"\n", end), MboxParser())
    assert (result.pages, result.failure) == ((), None)
    assert members(result) == [
        ("Größe.eml", first.replace(b">From", b"From").replace(b"\n", end)),
        ("message.eml", b"To: b\n\nlast".replace(b"\n", end)),
    ]


def test_a_saved_web_page_is_its_visible_text_with_its_frames(parse):
    page = b'Content-Type: text/html\n\n<meta charset="iso-8859-2"><title>Plan</title><h1>\xa3\xf3d\xbc</h1><p>main</p>'
    parts = page, b"Content-Type: text/css\n\np{color:red}", b"Content-Type: text/html\n\n<p>frame</p>"
    result = parse(multipart(*parts, kind=b"related"), MhtmlParser())
    assert (text_of(result).split(), result.members) == (["Łódź", "main", "frame"], ())
    assert (result.pages[0].kind, result.metadata.get("title")) == ("section", "Plan")
