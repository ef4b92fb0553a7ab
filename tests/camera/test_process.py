"""The camera's process: deadlines, cancelling, and leaving nothing behind."""

import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow


def workers(parent=None):
    """The process ids of a process's camera children."""
    # By parent id: the lists by thread can miss a child that is passing from an ending thread.
    mark, found = f"\nPPid:\t{parent or os.getpid()}\n".encode(), []
    for process in (each for each in Path("/proc").iterdir() if each.name.isdigit()):
        with suppress(FileNotFoundError, ProcessLookupError):  # others' processes come and go
            ours = mark in (process / "status").read_bytes()
            if ours and b"camera.worker" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
    return found


def test_closing_leaves_no_process(bench):
    camera = bench().camera
    camera.connect(8)
    assert len(workers()) == 1
    camera.close()
    camera.close()
    assert not workers()


def test_a_cancelled_exposure_is_not_mistaken_for_the_next(bench, level):
    exposing, finish = threading.Event(), threading.Event()

    def hold_shutter_open():
        exposing.set()
        finish.wait()

    def checkpoint():
        if exposing.is_set() and not finish.is_set():
            raise InterruptedError

    rig = bench(before_exposure=hold_shutter_open, checkpoint=checkpoint)
    rig.camera.connect(8)
    try:
        with pytest.raises(InterruptedError):
            rig.camera.capture(1)
        assert not workers()
    finally:
        finish.set()
    assert level(rig.camera.capture(1)) == 200


def test_a_long_exposure_gets_twice_its_time(bench, level):
    rig = bench(before_exposure=lambda: threading.Event().wait(2.5), deadline=2)
    rig.camera.connect(8)
    assert level(rig.camera.capture(2)) == 100


def test_a_crashed_process_is_replaced(bench, level):
    rig = bench()
    rig.camera.connect(8)
    os.kill(*workers(), signal.SIGKILL)
    assert level(rig.camera.capture(1)) == 100


def test_the_process_outlives_the_thread_that_started_it(bench):
    camera = bench().camera
    thread = threading.Thread(target=camera.connect, args=(8,))
    thread.start()
    thread.join()
    (worker,) = workers()
    camera.capture(1)
    assert workers() == [worker]


def test_the_process_dies_with_a_killed_parent_even_inside_the_library(bench):
    script = """if True:
        import sys
        from drivers.camera import Camera
        exposing = False
        camera = Camera(sys.argv[1], checkpoint=lambda: exposing and print(flush=True))
        camera.connect(8)
        exposing = True
        camera.capture(1)
    """
    command = [sys.executable, "-c", script, bench("camera-busy").server.port]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as parent:
        for _ in range(3):
            parent.stdout.readline()
        ended = os.pidfd_open(*workers(parent.pid))
        parent.kill()
    assert select.select([ended], [], [], 10)[0]
    os.close(ended)
