"""The files that the election reads and writes on its host."""

from __future__ import annotations

import contextlib
import json
import os
from dataclasses import asdict
from pathlib import Path

from model import Memory, read_memory


def write_file(path: Path, text: str) -> None:
    """Whole or not at all, also across a power cut, and for root's eyes alone."""
    temporary = path.with_name(f".{path.name}.new")
    with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    temporary.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def load_memory(path: Path) -> Memory | None:
    return read_memory(json.loads(path.read_text())) if path.exists() else None


def save_memory(path: Path, memory: Memory) -> None:
    write_file(path, json.dumps(asdict(memory)))


class DataFolder:
    """k3s's data folder: a tmpfs, or a disk."""

    def __init__(self, path: Path):
        self.path = path
        self.device = path.stat().st_dev

    def founding_is_unfinished(self) -> bool:
        """Whether k3s has yet to save the cluster's keys in etcd: see scripts/family/lib/attempt.sh."""
        try:
            attempt = (self.path / "server/bramble-attempt").read_text()
        except FileNotFoundError:
            return False
        if "KIND=found" not in attempt.splitlines():
            return False
        database = self.path / "server/db/etcd/member/snap/db"
        return not (database.exists() and b"/bootstrap/" in database.read_bytes())

    def cluster(self) -> str | None:
        """Whose etcd data is here. The steps write the label before k3s starts, and remove it last."""
        found = None
        with contextlib.suppress(FileNotFoundError):
            (self.path / "server/db/etcd/member/wal").stat()
            if not self.founding_is_unfinished():
                found = "unlabelled"
                found = (self.path / "bramble-cluster").read_text().strip()
        # A disk that has dropped out is not a blank one.
        if self.path.stat().st_dev != self.device:
            raise SystemExit(f"{self.path} is no longer mounted, so this candidate does not vote.")
        return found
