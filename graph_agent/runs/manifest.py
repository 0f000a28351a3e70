"""The names of a run folder's files, and `run.json`, which says what was played and how far."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line, read_text, redact
from graph_agent.evaluation.plan import Plan
from graph_agent.policies.base import Policy

FORMAT = 1
MANIFEST, GAMES, MOVES, CALLS, REPORT = "run.json", "games.csv", "moves.csv", "calls.jsonl", "report.html"
SKIPPED = "skipped.csv"
CHECKPOINT, LOCK, DRAFT = "checkpoint.sqlite", "run.lock", "draft.tmp"


def refuse_run_file(option: str, path: Path | None, out: Path | None = None) -> None:
    """Refuse to write over what a run folder cannot make again. `out` is a folder that is about to be one."""
    if path is None or (path := path.resolve()).name.lower() not in (MANIFEST, GAMES, MOVES, CALLS, CHECKPOINT):
        return
    if (path.parent / MANIFEST).exists() or (out and path.parent == out.resolve()):
        raise UsageError(f"{option} names {path}, which belongs to a run folder. Name another file.")


@dataclass(frozen=True)
class PolicyRecord:
    """What a run keeps of a policy, apart from its name."""

    kind: str
    spec: str | None
    """What loads it, if it was given by name."""
    fingerprint: str | None
    """The SHA-256 of its settings or else of the file that its `spec` names."""
    temperature: float | None = None
    edited: bool = False
    """Whether its file changed before the run was resumed. Then it has no fingerprint."""

    @classmethod
    def of(cls, policy: Policy, spec: str | None) -> "PolicyRecord":
        fingerprint = file_fingerprint(policy.source) if spec and policy.source else None
        if settings := policy.describe():
            fingerprint = hashlib.sha256(settings.encode(errors="backslashreplace")).hexdigest()
        temperature = getattr(policy, "temperature", None) if settings else None
        return cls(policy.kind, spec and redact(spec), fingerprint, temperature)


def file_fingerprint(name: str) -> str | None:
    """None if the file cannot be read."""
    with suppress(OSError):
        return hashlib.sha256(Path(name).read_bytes()).hexdigest()
    return None


@dataclass(frozen=True)
class Manifest:
    """The content of `run.json`."""

    plan: Plan
    policies: Sequence[PolicyRecord] = ()
    """In the order of the plan's names. An imported run has none."""
    by: Sequence[str] = ()
    """The keys that were given to `--by`."""
    finished: bool = False
    rows: int | None = None
    """How many `games.csv` has; None until the run ends or a limit stops it."""
    checksum: float | None = None
    """The sum of those rows' `games_file.checksum`."""
    summary: Json | None = None

    @property
    def edited(self) -> list[str]:
        """The names of the policies whose games may be those of two versions."""
        return [name for name, policy in zip(self.plan.names, self.policies, strict=False) if policy.edited]

    def write(self, folder: Path) -> None:
        versions = {"glee_mcp": version("glee-mcp"), "field": self.plan.field_version}
        text = json.dumps({"format": FORMAT, "versions": versions, **asdict(self)}, indent=1)
        (folder / DRAFT).write_text(text + "\n", encoding="utf-8")
        (folder / DRAFT).replace(folder / MANIFEST)

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        from pydantic import TypeAdapter, ValidationError

        path, fix = folder / MANIFEST, "Name a folder that `eval --out` or `import` wrote."
        if not path.is_file():
            why = f"it has no {MANIFEST}" if folder.is_dir() else "it is a file" if folder.exists() else "it is missing"
            raise UsageError(f"{folder} is no run folder: {why}. {fix}")
        try:
            content = json.loads(read_text(path))
        except json.JSONDecodeError as error:
            raise UsageError(f"{path} is damaged or no run's ({error}). {fix}") from None
        if not isinstance(content, dict) or type(content.get("format")) is not int:
            raise UsageError(f"{folder} is no run folder: its {MANIFEST} has no format number. {fix}")
        if content["format"] > FORMAT:
            raise UsageError(
                f"{folder} has format {content['format']}, and this glee-mcp reads up to {FORMAT}. Upgrade glee-mcp."
            )
        try:
            return TypeAdapter(cls).validate_python(content)
        except ValidationError as error:
            first = error.errors()[0]
            cause = one_line(f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
            raise UsageError(f"{path} is damaged or no run's ({cause}). {fix}") from None
