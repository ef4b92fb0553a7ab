"""Where settings, profiles and records live."""

import os
from pathlib import Path

import platformdirs

_NAME = "spectral-station"


class Home:
    """A folder: by default STATION_HOME, or else the user's data folder."""

    def __init__(self, root: Path | str | None = None) -> None:
        root = root or os.environ.get("STATION_HOME") or platformdirs.user_data_dir(_NAME)
        self.root = Path(root).expanduser().absolute()
        self.settings = self.root / "settings.yaml"
        self.profiles = self.root / "profiles"
        self.charts = self.root / "charts"
        self.cache = self.root / "cache"
        self.lock = self.root / "station.lock"

    def __repr__(self) -> str:
        return f"Home({str(self.root)!r})"

    def records(self, simulated: bool) -> Path:
        """The folder of the records. The simulator's never mix with the real ones."""
        return self.root / "simulated" if simulated else self.root
