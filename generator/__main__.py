"""The entry point. It sets the process up before anything large is imported."""

import gc
import io
import sys

from generator.cli.exit_codes import BUG, INTERRUPTED


def main() -> None:
    # A run is short and makes few cycles, but so many objects that looking for them is costly.
    gc.set_threshold(500_000)
    # Reports hold arrows and users' text, whatever the locale says. A shell that reads our
    # output on Windows would keep a carriage return.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    try:
        from generator.cli.main import wfgen

        wfgen(prog_name="wfgen")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        from generator.cli.crash import report_crash

        report_crash(error)
        sys.exit(BUG)
    finally:
        # Spares the last collection, at exit.
        gc.freeze()


if __name__ == "__main__":
    main()
