"""A script: `python leash.py COMMAND...` runs the command, and kills it when stdin closes.

Blender holds the other end, so the command ends however Blender does.
"""

import os
import signal
import subprocess
import sys
import threading


def main() -> None:
    try:
        process = subprocess.Popen(
            sys.argv[1:],
            stdin=subprocess.DEVNULL,
            stdout=sys.stdout,
            stderr=sys.stdout,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError as error:
        sys.exit(f"Could not start {sys.argv[1]}: {error.strerror}.")

    def watch() -> None:
        os.read(0, 1)
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    os._exit(process.wait() % 256)


if __name__ == "__main__":
    main()
