"""A version as one file, a zip of its manifest and arrays. Nothing in such a file is trusted."""

import io
import zipfile
from pathlib import Path
from typing import Any

import yaml

from profiles.arrays import MAX_BYTES, check_foreign
from profiles.disk import digest, unsealed
from profiles.errors import StoreError
from profiles.version import ARRAYS, ID_PATTERN, MANIFEST, Version, plain, refuse_newer

_SIZE_LIMITS = {MANIFEST: 2**20, ARRAYS: MAX_BYTES}


class _Loader(yaml.SafeLoader):
    def fetch_alias(self) -> None:
        # A few lines of aliases can expand to gigabytes.
        raise ValueError("its manifest uses aliases")


def bundle(manifest: bytes, arrays: bytes) -> bytes:
    """The bytes of an exported profile."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(MANIFEST, manifest)
        archive.writestr(ARRAYS, arrays)
    return buffer.getvalue()


def read_bundle(path: Path) -> tuple[Version, bytes]:
    """The version and its packed arrays. No name from the file is ever used as a path."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                manifest = _member(archive, MANIFEST)
                refuse_newer(manifest, str(path))
                if sorted(archive.namelist()) != sorted(_SIZE_LIMITS):
                    raise ValueError("it holds other files than a manifest and its arrays")
                arrays = _member(archive, ARRAYS)
            version = _checked(unsealed(manifest, lambda data: yaml.load(data, _Loader)))
            if digest(arrays) != version.arrays_sha256:
                raise ValueError("its arrays do not match their hash")
            check_foreign(arrays)
        except StoreError:
            raise
        # Malformed input makes zipfile, PyYAML and numpy raise a dozen unrelated types.
        except Exception as error:
            cause = f" ({error})" if type(error) is ValueError else ""
            raise StoreError(
                f"{path} is damaged or is not an exported profile{cause}: export it again."
            ) from error
    return version, arrays


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > _SIZE_LIMITS[name]:
        raise ValueError(f"{name} is over {_SIZE_LIMITS[name] >> 20} MiB")
    # zipfile puts no bound on what the other methods expand to.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed by an unusual method")
    with archive.open(member) as file:
        return file.read(member.file_size)


def _checked(manifest: dict[str, Any]) -> Version:
    version = Version.from_manifest(manifest)
    if not (
        version.manifest() == manifest == plain(manifest)
        and ID_PATTERN.fullmatch(version.id)
        and version.created.tzinfo
        and 1970 < version.created.year < 9999
        and isinstance(version.details, dict)
        and all(isinstance(text, str) for text in (version.by, *version.rejected))
    ):
        raise ValueError("its manifest is malformed")
    return version
