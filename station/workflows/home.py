"""Where settings, profiles and records live."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> Self:
        chosen = os.environ.get("STATION_HOME") or platformdirs.user_data_dir("spectral-station")
        return cls(Path(chosen).expanduser().absolute())

    @property
    def profiles(self) -> Path:
        return self.root / "profiles"

    @property
    def database(self) -> Path:
        return self.root / "records.sqlite"

    @property
    def raw(self) -> Path:
        return self.root / "raw"

    @property
    def charts(self) -> Path:
        return self.root / "charts"

    @property
    def settings(self) -> Path:
        return self.root / "settings.yaml"

    @property
    def references(self) -> Path:
        return self.root / "references"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def lock(self) -> Path:
        return self.root / "station.lock"
