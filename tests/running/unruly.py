"""Backends that misbehave."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def right(rows, words):
    return [words[0]]


def hangs_with_signals_blocked(rows, words):
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    while True:
        pass


def eats_memory(rows, words):
    hoard = []
    while True:
        hoard.append(b"x" * 2**23)
        time.sleep(0.005)


def aborts(rows, words):
    os.abort()


def exits(rows, words):
    sys.exit(0)


def raises(rows, words):
    raise KeyError("oops")


def kills_its_supervisor(rows, words):
    os.kill(os.getppid(), signal.SIGKILL)
    time.sleep(60)


def prints_rubbish(rows, words):
    for descriptor in (1, 2):
        os.write(descriptor, b'\xff{"status": "unsolvable"}\n' * 10_000)
    return [words[0]]


def returns_rubbish(rows, words):
    return 42


def denies(rows, words):
    return None


def yields_twice(rows, words):
    yield [words[0]]
    yield [words[0]]


def yields_only_one(rows, words):
    yield [words[0]]


def dawdles(rows, words, seconds="0.1"):
    time.sleep(float(seconds))
    return [words[0]]


def detaches_a_child_and_hangs(rows, words, mark):
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    Path(mark).write_text(str(child.pid))
    hangs_with_signals_blocked(rows, words)
