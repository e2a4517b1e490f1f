"""Runs a program with a time limit, under Python 2.6 as well."""

import os
import signal
import subprocess
import tempfile
import time

from .failure import Failure, NoAnswer


def run(arguments, seconds, environment=None, account=None):
    """What it printed. Raises Failure if it cannot start, hangs or exits with an error. `account` is from pwd."""

    def prepare():
        os.setsid()
        if account:
            os.setgroups([])
            os.setgid(account.pw_gid)
            os.setuid(account.pw_uid)

    # Files, unlike pipes, cannot fill up or be held open by a grandchild.
    output, errors = tempfile.TemporaryFile(), tempfile.TemporaryFile()
    try:
        child = subprocess.Popen(
            arguments,
            stdin=open(os.devnull),
            stdout=output,
            stderr=errors,
            close_fds=True,
            preexec_fn=prepare,
            env=environment,
        )
    except OSError as error:
        raise Failure("cannot run %s: %s" % (arguments[0], error))
    deadline = time.time() + seconds
    while child.poll() is None:
        if time.time() > deadline:
            os.killpg(child.pid, signal.SIGKILL)
            raise NoAnswer("no answer after %.0f s" % seconds)
        time.sleep(0.02)
    if child.returncode < 0:
        raise NoAnswer("it was ended by signal %d" % -child.returncode)
    if child.returncode != 0:
        raise Failure(
            "exit status %d: %s" % (child.returncode, " ".join((text_of(errors) + " " + text_of(output)).split())[:300])
        )
    return text_of(output)


def text_of(file):
    file.seek(0)
    return str(file.read().decode("ascii", "ignore"))
