import contextlib
import io
from types import SimpleNamespace

import numpy as np
import pytest
import rawpy

from drivers.camera import Camera
from hardware_mocks.nikon import NikonServer


@pytest.fixture
def bench():
    """Make a simulated body and an unconnected driver. Frame n is filled with the value 100 n."""
    with contextlib.ExitStack() as stack:

        def make(*faults, model="D7000", before_exposure=lambda: None, deadline=10, **options):
            requests, faults = [], set(faults)

            def expose(*request):
                before_exposure()
                requests.append(request)
                return np.full((64, 96), 100 * len(requests), np.uint16)

            server = NikonServer(expose, faults, model=model, serial="6012345")
            server.start()
            stack.callback(server.stop)
            camera = Camera(server.port, server.gphoto_model, deadline=deadline, **options)
            return SimpleNamespace(
                camera=stack.enter_context(camera),
                server=server,
                controls=server.body.controls,
                faults=faults,
                requests=requests,
            )

        yield make


@pytest.fixture(scope="session")
def level():
    """The value that a frame from the bench is filled with, as rawpy reads it."""

    def read(nef):
        with rawpy.imread(io.BytesIO(nef)) as raw:
            return int(raw.raw_image_visible.max()) - raw.black_level_per_channel[0]

    return read
