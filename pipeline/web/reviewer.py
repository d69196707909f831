"""The thread that takes each review through its build and its questions, and goes on after a restart."""

import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryFile
from threading import Event, Thread

from pipeline.engine.pipeline import Pipeline
from pipeline.web.reviews import STORED_NAME, Review, all_reviews, remove_remains
from pipeline.web.worker import Worker
from reasoned_plumbing.command import USER_ERROR
from reasoned_plumbing.errors import UserError
from reasoned_plumbing.lines import json_line
from reasoned_plumbing.messages import log

POLL_SECONDS = 0.2
OPEN_PIPELINES = 2


class Reviewer:
    def __init__(self, home: Path, worker: Worker, load: Callable[[Path | None], Pipeline], device: str) -> None:
        """`load` opens a review's own knowledge folder, or with None the server's."""
        home.mkdir(parents=True, exist_ok=True)
        self.home, self._worker, self._device = home.absolute(), worker, device
        self._load = lru_cache(OPEN_PIPELINES)(load)
        self._waiting: SimpleQueue[str | None] = SimpleQueue()
        self._stopping = Event()
        self._current: str | None = None
        # These may not happen again, so a restart forgets them and tries once more.
        self._mishaps: dict[str, str] = {}
        remove_remains(self.home)
        for review in all_reviews(self.home):
            self.add(review)
        self._thread = Thread(target=self._work, name="reviewing", daemon=True)
        self._thread.start()

    def add(self, review: Review) -> None:
        self._mishaps.pop(review.id, None)
        if not (review.is_finished or review.about.failure):
            self._waiting.put(review.id)

    def delete(self, review: Review) -> None:
        review.delete()
        self._load.cache_clear()

    def pipeline_of(self, review: Review) -> Pipeline:
        return self._load(review.knowledge if review.about.documents else None)

    def failure_of(self, review: Review) -> str | None:
        failure = review.about.failure or self._mishaps.get(review.id)
        return failure and review.in_own_names(failure)

    def stage_of(self, review: Review) -> str:
        if review.is_finished:
            return "finished"
        if self.failure_of(review):
            return "stopped"
        if self._current not in (None, review.id):
            return "waiting"
        return "checking questions" if review.about.built else "reading documents"

    def stop(self) -> None:
        self._stopping.set()
        self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        while (name := self._waiting.get()) and not self._stopping.is_set():
            self._current = name
            try:
                self._go_on(name)
            except (UserError, OSError) as error:
                self._mishaps[name] = str(error)
            except Exception:  # noqa: BLE001 (one review must not stop the others)
                log.exception("The review %s failed.", name)
                self._mishaps[name] = "Something went wrong in the server; its terminal has the details."
            self._current = None

    def _go_on(self, name: str) -> None:
        if not (waiting := Review.find(self.home, name)):
            return
        with waiting.working_lock():
            # Another server may have moved it on meanwhile.
            if not (review := Review.find(self.home, name)):
                return
            if not review.about.built:
                self._build(review)
            if review.about.built and not review.is_finished:
                self._answer(review)

    def _is_wanted(self, review: Review) -> bool:
        return review.exists and not self._stopping.is_set()

    def _build(self, review: Review) -> None:
        """In a process of its own, which can be stopped, and which a damaged document can crash without harm."""
        command = [sys.executable, "-X", "utf8", "-m", "pipeline.build", "--out", str(review.knowledge)]
        command += ["--language", review.about.language, "--device", self._device]
        command += ["--corpus", *(str(review.folder / name) for name in review.about.documents)]
        with TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as process:
                while process.poll() is None:
                    if not self._is_wanted(review):
                        process.kill()
                        return
                    with suppress(subprocess.TimeoutExpired):
                        process.wait(POLL_SECONDS)
            output.seek(0)
            messages = output.read().strip()
        if process.returncode == 0:
            warnings = [review.in_own_names(line) for line in messages.splitlines() if STORED_NAME.search(line)]
            review.update(built=True, notes=review.about.notes + warnings)
        elif process.returncode == USER_ERROR:
            review.update(failure=re.split("(?m)^error: ", messages)[-1])
        else:
            log.error("The build of %s ended with status %d. %s", review.id, process.returncode, messages)
            raise UserError("Reading the documents was cut short, perhaps for want of memory.")

    def _answer(self, review: Review) -> None:
        with review.unfinished.open("a+b") as saved:
            saved.seek(0)
            # A kill may have left half a line.
            whole_lines = [len(line) for line in saved if line.endswith(b"\n")]
            saved.truncate(sum(whole_lines))
            for part in self._worker.answer(self.pipeline_of(review), list(review.questions())[len(whole_lines) :]):
                saved.writelines(json_line(review.citing_own_names(record)).encode() for record in part.result())
                saved.flush()
                if not self._is_wanted(review):
                    return
        review.unfinished.rename(review.answers)
