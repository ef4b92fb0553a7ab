"""Getting at a file's content, within limits, and refusing it by line."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from station.errors import InputError, Phrase

MAX_BYTES = 200_000_000
MAX_SPECTRA = 200_000
# A table has too few words to tell all code pages apart: given them all, "Grün" reads as Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "gb2312", "euc_kr", "latin_1"]


class LineError(InputError):
    def __init__(self, line: int, *problem: Phrase) -> None:
        super().__init__(f"line {line}: ", *problem)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before any refusal."""
    try:
        yield
    except InputError as error:
        joint = "," if isinstance(error, LineError) else ":"
        raise InputError(f"{path}{joint} ", *error.args) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"it holds more than the limit of {MAX_BYTES // 10**6} MB; split it.")


def check_count(count: int) -> None:
    if count > MAX_SPECTRA:
        raise InputError(f"it holds more than the limit of {MAX_SPECTRA:,} samples; split it.")


def read_bytes(path: Path) -> bytes:
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # a pipe has no size to check beforehand
    check_size(len(data))
    return data


def decode(data: bytes) -> str:
    """The text, with every kind of line end as a line feed."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # They come ranked by likeness to prose, which can put sound UTF-8 behind a code page.
    text = str(min(matches, key=lambda m: m.encoding != "utf_8" or "\0" in str(m), default=""))
    if "\0" in text:
        raise InputError("it is binary; save it as CSV, CGATS, CxF3, QTX or .xlsx.")
    text = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")
    if not text.strip():
        raise InputError("it is empty.")
    return text
