"""The systemd user units that start the nightly run."""

import sys

from station.config.home import Home


def units(home: Home, time: str) -> dict[str, str]:
    """File names and their contents."""
    service = f"""\
[Unit]
Description=Nightly recalibration of the colour station

[Service]
Type=oneshot
Environment={_quoted(f"STATION_HOME={home.root}")}
ExecStart={_quoted(sys.executable).replace("$", "$$")} -P -m station nightly
TimeoutStartSec=3h
# The station alone gets the stop signal, so that it can still put the lamps out.
KillMode=mixed
"""
    # Not Persistent: a missed night would otherwise run in the morning, with no chart in place.
    timer = f"""\
[Unit]
Description=Nightly recalibration of the colour station

[Timer]
OnCalendar=*-*-* {time}:00

[Install]
WantedBy=timers.target
"""
    return {"station-nightly.service": service, "station-nightly.timer": timer}


def _quoted(text: str) -> str:
    escapes = {"\\": "\\\\", '"': '\\"', "%": "%%", "\n": "\\n"}
    return f'"{text.translate(str.maketrans(escapes))}"'
