"""The ``iga`` command, with Gymnasium's environments added to its worlds."""

import signal
import sys
from contextlib import redirect_stdout

from iga._core.training import command_line


def main() -> int:
    """Run the command line on ``sys.argv`` and return its exit code."""
    # Python would only note a Ctrl-C until Rust returned. Commands with work to save catch it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Whatever an environment prints must stay out of the results.
    with redirect_stdout(sys.stderr):
        return command_line(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
