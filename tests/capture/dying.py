"""Builds that are killed without warning. Run as a script, as the tests' own process must live."""

import itertools
import os
import resource
import shutil
import signal
import sys
from dataclasses import replace
from pathlib import Path

from splatpick.core.events import Progress
from splatpick.core.scene import build_folder, open_scene
from splatpick.core.splats import Splats
from splatpick.stages import building_in

CHANGES = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"}


def at_every_write(source, folder):
    """Leaves a copy of the scene in `folder` for each moment at which rebuilding it can die."""
    old = open_scene(Path(source))
    new = replace(old, uuid="2" * 32, splats=old.splats[::-1])
    for moment, halfway in itertools.product(range(1000), [False, True]):
        directory = shutil.copytree(source, Path(folder, f"{moment}-{halfway}"))
        if not os.fork():
            die_at(moment, halfway)
            with building_in(directory) as stages:
                stages.run("a", Splats, new.uuid, lambda _: new.splats)
                stages.publish(new, [build_folder(Path(source), old.uuid) / "photos"])
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        assert status <= 0
        if status == 0 and not halfway:
            return


def die_at(moment, halfway):
    """Before the disk's nth change, or 20 bytes into the next file."""
    changes = itertools.count()

    def watch(event, arguments):
        if event in CHANGES and (event != "open" or arguments[2] & os.O_CREAT) and next(changes) == moment:
            if not halfway:
                os.kill(os.getpid(), signal.SIGKILL)
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # which ends the process as abruptly
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    sys.addaudithook(watch)


def in_stage(capture, directory, preset, stage):
    """Dies two thirds through a stage, and prints each stage's total of steps."""
    from splatpick.pipeline import build
    from splatpick.train import snapshots

    def report(event):
        if isinstance(event, Progress):
            print(event.stage, event.total, sep=":", flush=True)
            if event.stage == stage and 3 * event.done >= 2 * event.total:
                os.kill(os.getpid(), signal.SIGKILL)

    snapshots.CHECKPOINT_EVERY = 1  # a draft's stages are over before the first one is due
    build(Path(capture), Path(directory), preset, report=report)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
