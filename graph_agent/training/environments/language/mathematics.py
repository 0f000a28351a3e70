"""Problems whose answers `math-verify` compares."""

import contextlib
import json
import subprocess
import threading
import weakref

from pydantic import AliasChoices, Field

from glee_mcp.errors import GleeError, require_extra
from glee_mcp.games import Json
from graph_agent.training.environments.language.child_process import start_script
from graph_agent.training.environments.language.tasks import TaskSchema, TaskType, Text

COMPARE_SECONDS = 10.0
"""`math-verify`'s own limits for reading an answer and comparing it, together."""


class _MathTask(TaskSchema):
    question: Text = Field(validation_alias=AliasChoices("question", "problem"))
    answer: Text = Field(validation_alias=AliasChoices("answer", "ground_truth", "solution"))


class Mathematics(TaskType[_MathTask]):
    """Compares in a child process: `math-verify` can limit its time only on a main thread, and 9^9^9^9 never ends."""

    name = "math"
    schema = _MathTask
    goal = "solve a mathematics problem"
    answer_form = r"End your reply with the final answer in \boxed{}."
    scoring = "The reward is 1 if its answer equals the right one, or else 0."

    def __init__(self) -> None:
        require_extra("train", "Checking mathematics", "math_verify")
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def task_text(self, task: _MathTask) -> str:
        return f"Problem: {task.question}"

    def score(self, task: _MathTask, reply: str) -> tuple[float, Json]:
        right = task.answer.rpartition("####")[2].strip()  # GSM8K puts its working before ####
        with self._lock:
            child = self._child = self._child or self._start()
            assert child.stdin and child.stdout  # both are pipes
            child.stdin.write(json.dumps([right, reply, COMPARE_SECONDS]).encode() + b"\n")
            child.stdin.flush()
            verdict = child.stdout.readline()
            if not verdict:
                _end(child)
                self._child = None
                return 0.0, {"right_answer": right, "problem": "The answer took too long to evaluate."}
        return float(json.loads(verdict)), {"right_answer": right}

    def _start(self) -> subprocess.Popen[bytes]:
        child = start_script("compare_answers.py", subprocess.PIPE)
        weakref.finalize(self, _end, child)
        if not (child.stdout and child.stdout.readline()):
            raise GleeError('math-verify is installed but does not start. Run: python -c "import math_verify"')
        return child


def _end(child: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), child:
        child.kill()
