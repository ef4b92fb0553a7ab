"""The camera's own process: `python -m drivers.camera.worker CHANNEL LIFELINE [report]`.

The first two are file descriptors. With the third, each call into the library is sent up too.
"""

import contextlib
import fcntl
import os
import signal
import sys
from multiprocessing.connection import Connection
from typing import cast

from drivers.camera.link_tape import ReportingLink
from drivers.errors import DeviceError


def die_with_parent(lifeline: int) -> None:
    """Have the kernel end this process when the parent's end of the pipe closes.

    A watching thread would starve while libgphoto2 holds the GIL, and PR_SET_PDEATHSIG
    fires as soon as the thread that started us ends.
    """
    signal.signal(signal.SIGIO, signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def serve(channel: Connection, *, report: bool) -> None:
    # libgphoto2 keeps settings in the home folder, where other programs share them. Given
    # no usable folder, it keeps them in memory. Python has found the user's packages by now.
    os.environ.update(HOME=os.devnull, XDG_CONFIG_HOME=os.devnull)
    from drivers.camera.link import Link
    from drivers.camera.nikon import Nikon

    link = Link()
    nikon = Nikon(cast(Link, ReportingLink(link, channel.send)) if report else link)
    channel.send("ready")
    with contextlib.suppress(EOFError):
        while True:
            method, arguments = channel.recv()
            try:
                channel.send(getattr(nikon, method)(*arguments))
            except DeviceError as error:
                channel.send(error)
            except Exception as error:
                advice = "report this, with the camera's model and lens."
                channel.send(DeviceError(f"The camera's driver failed ({error!r}): {advice}"))


if __name__ == "__main__":
    die_with_parent(int(sys.argv[2]))
    serve(Connection(int(sys.argv[1])), report="report" in sys.argv)
