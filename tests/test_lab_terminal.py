"""`iga lab` on a real terminal, which it must leave as it found it."""

import os
import select
import signal
import subprocess
import sys

import pytest

termios = pytest.importorskip("termios")

UP_ARROW, CTRL_C = b"\x1b[A", b"\x03"


class Terminal:
    def __init__(self, *arguments):
        self.ours, self.its = os.openpty()
        self.modes, self.shown = termios.tcgetattr(self.its), b""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "iga", "lab", *arguments],
            stdin=self.its,
            stderr=self.its,
            stdout=subprocess.PIPE,
            env={**os.environ, "NO_COLOR": ""},
            start_new_session=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.ours)
        os.close(self.its)

    def wait_for(self, text):
        while text not in self.shown:
            assert select.select([self.ours], [], [], 60)[0], self.shown[-400:]
            self.shown += os.read(self.ours, 65536)

    def check_it_ends(self, code):
        self.wait_for(b"\x1b[?25h\x1b[?7h\x1b[?1049l")
        assert self.process.wait(60) == code
        assert termios.tcgetattr(self.its) == self.modes
        return self.process.stdout.read().decode()


@pytest.mark.parametrize(("ending", "code"), [(b"q", 0), (CTRL_C, 130), (signal.SIGTERM, 130)])
def test_play_takes_keys_at_once_and_restores_the_terminal(ending, code):
    with Terminal("play") as terminal:
        terminal.wait_for(b"pick up")
        assert b"\x1b[1;38;5;" in terminal.shown
        assert termios.tcgetattr(terminal.its) != terminal.modes
        os.write(terminal.ours, UP_ARROW + b" ?")
        terminal.wait_for(b"lantern")
        if isinstance(ending, bytes):
            os.write(terminal.ours, ending)
        else:
            terminal.process.send_signal(ending)
        result = terminal.check_it_ends(code)
    assert "step 2 of 64" in result and "^" in result and "\x1b" not in result


def test_watch_shows_every_step_and_ends_by_itself():
    with Terminal("watch", "l0", "--episodes", "1", "--fps", "50") as terminal:
        assert "Solved in" in terminal.check_it_ends(0)
        assert all(b"step %d of 32" % step in terminal.shown for step in range(4))
