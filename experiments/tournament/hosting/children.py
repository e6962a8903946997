"""A bot's process and all that it starts end together, however it ends."""

import contextlib
import ctypes
import os
import signal
import struct
import subprocess
import sys
from typing import Any

# `OWN_GROUP` is for `Popen`. It also keeps Ctrl-C from looking like the bot's own exception.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

    def take_children_along() -> object:
        """Joins a job that is killed when its one handle closes, as this process ends."""
        kernel, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
        kernel.CreateJobObjectW.restype = handle
        job = handle(kernel.CreateJobObjectW(None, None))
        extended_limits, kill_on_close, this_process = 9, 0x2000, handle(-1)
        limits = struct.pack("16xI124x", kill_on_close)
        kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))
        kernel.AssignProcessToJobObject(job, this_process)
        return job

    def kill_group(process: subprocess.Popen[bytes]) -> None:
        process.kill()

else:
    OWN_GROUP: dict[str, Any] = {"start_new_session": True}

    def take_children_along() -> object:
        """Starts a shell that kills this process's group once our end of its input closes.

        The result must be kept for as long as this process lives.
        """
        if os.getpgrp() != os.getpid():  # the group is somebody else's
            return None
        guard: Any = subprocess.Popen(
            "read _; kill -s KILL 0", shell=True, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
        )
        os.register_at_fork(after_in_child=guard.stdin.close)
        return guard

    def kill_group(process: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # the second on macOS
            os.killpg(process.pid, signal.SIGKILL)
