"""`run.json`, which says what was played and how far."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from glee_mcp.errors import UsageError
from glee_mcp.games import Json
from glee_mcp.text import one_line, read_text, redact
from graph_agent.evaluation.plan import Plan
from graph_agent.policies.base import Policy
from graph_agent.policies.functions import AdvisorPolicy
from graph_agent.policies.identity import changed_files
from graph_agent.policies.loading import CommandLineName, gets_process
from graph_agent.policies.user_code import parse_name
from graph_agent.runs.files import DRAFT, MANIFEST

FORMAT = 2
"""2 only adds keys and columns. A reader of 1 would take the chosen games of `--until-clear` for a fair sample."""


@dataclass(frozen=True)
class PolicyRecord:
    """What a run keeps of a policy, apart from its name."""

    kind: str
    spec: str | None
    """What loads it, if it was given by name."""
    fingerprint: str | None
    """Equal only for the same program. None for a policy with no identity, such as a closure or an object."""
    files: Mapping[str, str] | None = None
    """By path, the SHA-256 of each of the user's own modules."""
    model: Json | None = None
    learns: bool = False
    mark: str | None = None
    """As in `Identity`."""
    edited: bool = False
    """Whether version 0.1 resumed the run after the policy's file had changed."""

    def __post_init__(self) -> None:
        """A record of format 1 has no `files`. The fingerprint of a user's code is then the digest of one file."""
        if self.files is None and self.spec and self.fingerprint and gets_process(CommandLineName(self.spec)):
            name = parse_name(self.spec)
            path = name.source if name.is_file else f"{name.source.replace('.', '/')}.py"
            object.__setattr__(self, "files", {path: self.fingerprint})
            object.__setattr__(self, "fingerprint", None)

    @classmethod
    def of(cls, policy: Policy, spec: str | None) -> "PolicyRecord":
        identity, text = policy.identity(), policy.describe()
        if identity.entry:
            text = json.dumps([*identity.program(), AdvisorPolicy().describe()], sort_keys=True)
        fingerprint = text and hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()
        here = f"{Path.cwd().resolve()}{os.sep}"
        files = {Path(path.removeprefix(here)).as_posix(): digest for path, digest in identity.files.items()}
        model = json.loads(redact(json.dumps(identity.model)))
        return cls(policy.kind, spec and redact(spec), fingerprint, files, model, policy.learns, identity.mark)

    def changes_since(self, earlier: "PolicyRecord") -> str | None:
        """Why this policy cannot be the one that played `earlier`'s games, as far as that record tells."""
        ours, theirs = self.files or {}, earlier.files or {}
        if earlier.mark and earlier.mark != self.mark:
            return "it is another object or function than the one that played (only a file.py:name has an identity)"
        if not (earlier.fingerprint or earlier.mark):  # format 1 knew one file at most
            return None if {*theirs.values()} <= {*ours.values()} else changed_files(theirs, {})
        if self.fingerprint == earlier.fingerprint and not changed_files(theirs, ours):
            return None
        return changed_files(theirs, ours) or "its arguments, its model's settings or the advisor's version changed"

    def why_not(self, other: "PolicyRecord") -> str | None:
        """Why its games may not join those of another run's policy in one rating; None if they may."""
        if self.learns or other.learns:
            return "it learns, so its games depend on each other"
        if not self.fingerprint:
            return "a closure or an object has no identity (give it as file.py:name)"
        return self.changes_since(other) if other.fingerprint else "that run does not say exactly which code played"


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
    command: str | None = None
    """What repeats the run."""

    @property
    def has_model(self) -> bool:
        return any(policy.kind == "model" for policy in self.policies)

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
