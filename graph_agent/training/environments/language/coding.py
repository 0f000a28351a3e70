"""Programming tasks in HumanEval's format. The limits on a model's code stop accidents; they are no sandbox."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from pydantic import Field

from glee_mcp.errors import UsageError, require_extra
from glee_mcp.games import Json
from glee_mcp.text import one_line, redact
from graph_agent.training.environments.language.child_process import start_script
from graph_agent.training.environments.language.tasks import TaskSchema, TaskType, Text

START_SECONDS = 30.0
"""Room for Python to start on a busy machine. The child keeps the limit on the code itself."""
_FUTURE_IMPORT = re.compile(r"^[ \t]*(from __future__ import (?:\([^)]*\)|.*))", re.MULTILINE)


class _CodingTask(TaskSchema):
    prompt: Text
    test: Text
    entry_point: str = Field(pattern=r"^[^\W\d]\w*$")


class Coding(TaskType[_CodingTask]):
    name = "coding"
    schema = _CodingTask
    goal = "write a Python function"
    answer_form = "End your reply with the whole function in one ```python block."
    scoring = "The reward is 1 if its code passes hidden tests, or else 0."

    def __init__(self, *, allowed: bool, seconds: float) -> None:
        if not allowed:
            raise UsageError(
                "Coding tasks run model-written code on this machine, with your rights and in no sandbox. "
                'To allow that, set "allow_code_execution": true, best inside a container.'
            )
        require_extra("train", "Checking code", "human_eval")
        self.seconds = seconds

    def task_text(self, task: _CodingTask) -> str:
        return f"Complete this function:\n```python\n{task.prompt.strip()}\n```"

    def score(self, task: _CodingTask, reply: str) -> tuple[float, Json]:
        program = f"{_solution(task, reply)}\n\n{task.test}\n\ncheck({task.entry_point})\n"
        # Python takes these imports only at the top, and the task's opening comes before the reply.
        program = "\n".join([*_FUTURE_IMPORT.findall(program), _FUTURE_IMPORT.sub("", program)])
        result = _run(program, self.seconds)
        return float(result == "passed"), {"tests": result}


def human_eval_file() -> Path:
    from human_eval.data import HUMAN_EVAL

    return Path(HUMAN_EVAL)


def _solution(task: _CodingTask, reply: str) -> str:
    """The task's opening, for its imports and helpers, and then the reply's function or function body."""
    blocks = re.findall(r"```[^\n`]*\n(.*?)(?:```|\Z)", reply, re.DOTALL) or [reply]
    definition = re.compile(rf"^[ \t]*def {task.entry_point}\b", re.MULTILINE)
    whole = [block for block in blocks if definition.search(block)]
    code, opening = textwrap.dedent((whole or blocks)[-1]), task.prompt.rstrip()
    if not whole:
        return f"{opening}\n{textwrap.indent(code, '    ')}"
    return f"{opening}\n    pass\n\n{code}" if definition.search(opening) else f"{opening}\n\n{code}"


def _run(program: str, seconds: float) -> str:
    with tempfile.TemporaryDirectory(prefix="glee-code-", ignore_cleanup_errors=True) as folder:
        report = Path(folder, "report")
        with start_script("run_tests.py", subprocess.DEVNULL, cwd=folder) as child:
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.communicate(json.dumps([program, seconds, str(report)]).encode(), seconds + START_SECONDS)
            finally:
                child.kill()
                if sys.platform != "win32":
                    with contextlib.suppress(OSError):
                        os.killpg(child.pid, signal.SIGKILL)
        try:
            result = one_line(redact(report.read_text(encoding="utf-8", errors="replace")))
        except OSError:
            raise UsageError(
                'The process that runs the tests did not start. Run: python -c "import human_eval.execution"'
            ) from None
    return result or f"stopped: it ran for over {seconds:g} s, or ended its own process"
