"""The simulated spotread's process: `spotread_relay.py PTY` joins its pipes to that pty."""

import os
import select
import sys
import termios

END = b"\x04"


def relay(device: int) -> None:
    termios.tcflush(device, termios.TCIFLUSH)  # what was said to an earlier process
    os.write(device, b"started\n")
    while True:
        for source in select.select([device, 0], [], [])[0]:
            data = os.read(source, 4096)
            if not data:
                raise OSError
            os.write(1 if source == device else device, data.removesuffix(END))
            if data.endswith(END):
                return


if __name__ == "__main__":
    try:
        relay(os.open(sys.argv[1], os.O_RDWR | os.O_NOCTTY))
    except OSError:
        os.write(1, b"spotread: Error - No instrument at port 1\n")
