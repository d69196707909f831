"""The frame around every `python -m` command: messages on standard error, and no traceback for a user's mistake."""

import gc
import logging
import os
import sys
from collections.abc import Callable

from reasoned_plumbing.errors import UserError
from reasoned_plumbing.messages import log

USER_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
# At Python's own 700, much of a large import or of parsing goes to looking for garbage that is not there.
OBJECTS_PER_COLLECTION = 50_000


def run(main: Callable[[], None]) -> None:
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    log.propagate = False
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        main()
        sys.stdout.flush()
        gc.freeze()  # Spares the exit a search through all of torch's objects.
    except BrokenPipeError:
        # Python flushes standard output again on exit, which would fail aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(BROKEN_PIPE)
    except (UserError, OSError) as error:
        log.error("error: %s", error)
        sys.exit(USER_ERROR)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
