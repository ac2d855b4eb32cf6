"""Opening a MusicXML score, plain or compressed."""

import io
import re
import zipfile
import zlib
from xml.etree.ElementTree import Element, ParseError, fromstring

from sideman.errors import InputError
from sideman.files.storage.store import MEGABYTE, decode_text

LARGEST_SCORE = 10 * MEGABYTE


def open_score(data: bytes) -> Element:
    if data.startswith(b"PK"):
        data = _unpack(data)
    if len(data) > LARGEST_SCORE:
        raise InputError(f"the score: unpacked, it is larger than the limit of {LARGEST_SCORE // MEGABYTE} MB.")
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise InputError("the score: it defines XML entities, which could unpack without limit. Export it again.")
    try:
        score = _parse(data)
    except ParseError as error:
        cause = str(error).partition(":")[0]
        raise InputError(f"line {error.position[0]}: the XML is broken ({cause}). Export the score again.") from error
    for element in score.iter() if score.tag.startswith("{") else ():
        element.tag = element.tag.rpartition("}")[2]
    if score.tag not in ("score-partwise", "score-timewise"):
        raise InputError("line 1: this is neither a MusicXML score nor a page with an iReal Pro link.")
    return score


def _parse(data: bytes) -> Element:
    try:
        return fromstring(data.lstrip())
    except (ParseError, LookupError, ValueError):  # A score may not be in the encoding that it declares.
        return fromstring(decode_text(data, "the score").lstrip())


def _unpack(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            # The container is often ill-formed, with a bare apostrophe in the name, so it is searched and not parsed.
            container = _member(archive, "META-INF/container.xml") if "META-INF/container.xml" in names else b""
            named = re.search(rb"""full-path\s*=\s*(["'])(.{1,300}?)\1[\s/>]""", container[:10_000])
            scores = [name for name in names if re.fullmatch(r"(?i)(?!META-INF|__MACOSX).*\.((music)?xml|mxl)", name)]
            first = [name for name in names if named and name.encode() == named[2]]
            if not first and not scores:
                raise InputError("the archive: it holds no MusicXML score.")
            if not first and len(scores) > 1:
                raise InputError(f"the archive: this is a zip of {len(scores)} scores. Unpack it, and give each score.")
            data = _member(archive, (first or scores)[0])
            if data.startswith(b"PK"):
                raise InputError("the archive: this is a zip of a compressed score. Unpack it, and give the score.")
            return data
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        raise InputError("the archive: it is damaged or locked. Export the score again.") from error


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("the archive: MusicXML allows only deflate compression. Export the score again.")
    with archive.open(name) as member:
        return member.read(LARGEST_SCORE + 1)
