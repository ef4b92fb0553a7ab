"""Running the user's command when a night goes wrong."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from station.config.home import Home
from station.config.settings import NightlySettings, load_settings
from station.errors import InputError
from station.records.runs import Run

_SECONDS = 60


def raise_alarm(settings: NightlySettings, run: Run, report: Path | None = None) -> str | None:
    """Returns what went wrong with the command itself, if anything did."""
    if not settings.on_failure:
        return None
    # In the environment, where a name from a file or a device cannot become part of the command.
    facts = {
        "STATION_OUTCOME": run.outcome,
        "STATION_REASONS": " ".join(run.reasons + run.warnings).replace("\0", ""),
        "STATION_REPORT": str(report) if report and os.access(report, os.R_OK) else "",
    }
    try:
        subprocess.run(
            settings.on_failure,
            env=os.environ | facts,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            timeout=_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        return f"The on_failure command failed: {error}"
    return None


def alarm_on_bad_settings(home: Home) -> None:
    """A slip in another section of the settings must not silence the alarm."""
    try:
        load_settings(home.settings)
    except InputError as error:
        with suppress(InputError):
            nightly = load_settings(home.settings, only="nightly").nightly
            raise_alarm(nightly, Run(kind="nightly", booth="", fault="input", reasons=[str(error)]))
        raise
