"""The results so far. They are written out after every change, so that a run may be cut short at any time."""

import json
import os
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kit.plan import CASES
from kit.text import FAULTS, as_text, problems, summary

Json = dict[str, Any]
LONGEST_LOG_ENTRY = 20_000


def replace_text(path: Path, text: str) -> None:
    """Whole or not at all, and on the disk, since a GPU can take the machine down."""
    draft = path.with_suffix(".part")
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Report:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.text_path = folder / "report.txt"
        self.log_path = folder / "log.txt"
        self.log_path.write_text("")
        self._start = time.monotonic()
        self.facts: Json = {"ending": "was cut short", "peers": [], "absent_peers": {}}
        self.tests: dict[str, Json] = {}
        waiting = {"status": "not reached"}
        self.cases: dict[str, Json] = {
            case.name: {"targets": asdict(case), "first": waiting, "tuned": waiting, "peers": {}}
            for case in CASES
        }

    def record_facts(self, **facts: Any) -> None:
        self.facts |= facts
        self._save()

    def plan_tests(self, names: list[str]) -> None:
        self.tests = {name: {"status": "not reached"} for name in names}
        self._save()

    def record_test(self, name: str, result: Json) -> None:
        self.tests[name] = result
        self._announce(name, result)

    def record_step(self, case: str, step: str, result: Json) -> None:
        self.cases[case][step] = result
        self._announce(f"{case}, {step}", result)

    def record_peer(self, case: str, peer: str, result: Json) -> None:
        self.cases[case]["peers"][peer] = result
        self._announce(f"{case}, {peer}", result)

    def log(self, title: str, output: str) -> None:
        with self.log_path.open("a") as file:
            file.write(f"##### {title}\n{output[:LONGEST_LOG_ENTRY]}\n")

    def summary(self) -> str:
        return summary(self._content())

    def found_fault(self) -> bool:
        """In glconv, not in a peer."""
        return any(result["status"] in FAULTS for _, result in problems(self._content(), with_peers=False))

    def _announce(self, title: str, result: Json) -> None:
        self._save()
        if result["status"] not in ("running", "not applicable"):
            print(f"{time.monotonic() - self._start:4.0f} s  {result['status']:<11} {title}", flush=True)

    def _content(self) -> Json:
        seconds = time.monotonic() - self._start
        return self.facts | {"seconds": seconds, "tests": self.tests, "cases": self.cases}

    def _save(self) -> None:
        content = self._content()
        replace_text(self.text_path.with_suffix(".json"), json.dumps(content, indent=1))
        replace_text(self.text_path, as_text(content))
