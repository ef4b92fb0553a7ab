"""One immutable version of a profile, and the files that hold it."""

import json
import re
import unicodedata
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from profiles.disk import digest, sealed, unsealed
from profiles.errors import DamagedError, NewerFormatError

FORMAT = 1
MANIFEST = "manifest.yaml"
ARRAYS = "arrays.npz"
# The manifest again, with its hash. JSON parses some fifty times faster, which listing needs.
INDEX = "index.json"
ID_PATTERN = re.compile(r"[0-9]{8}-[0-9a-f]{4}")


@dataclass(frozen=True)
class Identity:
    """The camera and booth that a profile was made for."""

    camera_model: str
    camera_serial: str
    booth: str

    def __post_init__(self) -> None:
        # An accent is the same letter, whether it was typed as one code point or two.
        for name, text in vars(self).items():
            object.__setattr__(self, name, unicodedata.normalize("NFC", text))

    def __str__(self) -> str:
        return f"{self.camera_model} {self.camera_serial}".strip() + f" in {self.booth}"

    @property
    def folder_name(self) -> str:
        """Readable by its slug, and unique by its hash even where file names ignore case."""
        names = [self.camera_model, self.camera_serial, self.booth]
        slug = "-".join(re.findall("[a-z0-9]+", " ".join(names).lower()))
        return f"{slug[:60]}_{digest(json.dumps(names).encode())[:16]}"


@dataclass(frozen=True)
class Version:
    """One stored profile, as its manifest describes it."""

    id: str
    identity: Identity
    created: datetime
    by: str
    details: dict[str, Any] = field(hash=False)
    rejected: tuple[str, ...]  # the reasons why it may never be activated
    arrays_sha256: str
    active: bool = field(default=False, compare=False)

    def __repr__(self) -> str:
        return f"<Version {self.id} {self.state}".strip() + ">"

    @property
    def state(self) -> str:
        return "active" if self.active else "rejected" if self.rejected else ""

    def manifest(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "id": self.id,
            **asdict(self.identity),
            "created": self.created.isoformat(),
            "by": self.by,
            "rejected": list(self.rejected),
            "details": self.details,
            "sha256": {ARRAYS: self.arrays_sha256},
        }

    @classmethod
    def from_manifest(cls, manifest: dict[str, Any], *, active: bool = False) -> Self:
        return cls(
            manifest["id"],
            Identity(manifest["camera_model"], manifest["camera_serial"], manifest["booth"]),
            datetime.fromisoformat(manifest["created"]),
            manifest["by"],
            manifest["details"],
            tuple(manifest["rejected"]),
            manifest["sha256"][ARRAYS],
            active,
        )


def plain(details: dict[str, Any]) -> dict[str, Any]:
    """Details as they will read back: tuples and arrays become lists, and NaN becomes null."""
    text = json.dumps(details, default=lambda x: x.tolist() if hasattr(x, "tolist") else str(x))
    return dict(json.loads(text, parse_constant=lambda _: None))


def version_files(version: Version, arrays: bytes) -> dict[str, bytes]:
    import yaml

    def dump(content: dict[str, Any]) -> str:
        return yaml.safe_dump(content, sort_keys=False, allow_unicode=True, width=100)

    content = version.manifest()
    manifest = sealed(content, dump)
    content["sha256"][MANIFEST] = digest(manifest)
    return {MANIFEST: manifest, INDEX: sealed(content, json.dumps), ARRAYS: arrays}


def refuse_newer(manifest: bytes, subject: str) -> None:
    """Look at the format alone, since nothing else about a later layout can be assumed."""
    found = re.search(rb"^format: ([0-9]{1,9})\s", manifest, re.MULTILINE)
    if found and int(found[1]) > FORMAT:
        raise NewerFormatError(subject, int(found[1]))


def read_version(folder: Path, *, active: bool = False) -> Version:
    manifest = _read(folder, MANIFEST)
    refuse_newer(manifest, f"Profile {folder.name}")
    try:
        content = unsealed(_read(folder, INDEX), json.loads)
    except ValueError:
        raise _damaged(folder, f"{INDEX} has changed") from None
    if digest(manifest) != content["sha256"][MANIFEST]:
        raise _damaged(folder, f"{MANIFEST} has changed")
    version = Version.from_manifest(content, active=active)
    if version.id != folder.name or version.identity.folder_name != folder.parent.name:
        raise _damaged(folder, "its folder has been moved or renamed")
    return version


def read_arrays(folder: Path) -> bytes:
    """The packed arrays, after checking every byte of the version."""
    expected = read_version(folder).arrays_sha256
    data = _read(folder, ARRAYS)
    if digest(data) != expected:
        raise _damaged(folder, f"{ARRAYS} has changed")
    return data


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        raise _damaged(folder, f"{name}: {error.strerror}") from None


def _damaged(folder: Path, cause: str) -> DamagedError:
    return DamagedError(
        f"Profile {folder.name} is damaged ({cause}): "
        "import an exported copy, roll back, or calibrate again."
    )
