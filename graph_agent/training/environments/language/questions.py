"""Questions in HotPotQA's format, with its exact match and F1."""

import re
import string
import unicodedata
from collections import Counter

from pydantic import AliasChoices, Field, field_validator

from glee_mcp.games import Json
from graph_agent.training.environments.language.tasks import TaskSchema, TaskType, Text


class _QuestionTask(TaskSchema):
    question: Text
    answer: Text = Field(validation_alias=AliasChoices("answer", "ground_truth"))
    context: list[tuple[str, list[str]]] = Field(default_factory=list)
    """Paragraphs, as (title, sentences)."""

    @field_validator("context", mode="before")
    @classmethod
    def _as_paragraphs(cls, context: object) -> object:
        if isinstance(context, dict) and context.keys() == {"title", "sentences"}:  # the Hugging Face export
            titles, sentences = context["title"], context["sentences"]
            if isinstance(titles, list) and isinstance(sentences, list):
                return list(zip(titles, sentences, strict=True))
        return [("Context", [context])] if context and isinstance(context, str) else context or []


class QuestionAnswering(TaskType[_QuestionTask]):
    name = "qa"
    schema = _QuestionTask
    goal = "answer a question"
    answer_form = 'End your reply with a line "Answer: ...", in as few words as possible.'

    def __init__(self, metric: str) -> None:
        self.metric = metric
        measure = "word overlap (F1) with" if metric == "f1" else "exact match with"
        self.scoring = f"The reward is its answer's {measure} the right one."

    def task_text(self, task: _QuestionTask) -> str:
        paragraphs = [f"{title}: {' '.join(part.strip() for part in parts)}" for title, parts in task.context]
        return "\n".join([*paragraphs, f"Question: {task.question}"])

    def score(self, task: _QuestionTask, reply: str) -> tuple[float, Json]:
        marked = re.findall(r"\banswer\**\s*:[\s*]*(.+)", reply, re.IGNORECASE)
        answer = (marked[-1] if marked else reply).strip()
        given, right = _normalised(answer), _normalised(task.answer)
        marks = {"exact_match": float(given == right), "f1": _f1(given, right)}
        return marks[self.metric], {"answer": answer, "right_answer": task.answer, **marks}


def _normalised(text: str) -> str:
    bare = unicodedata.normalize("NFC", text).lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", bare).split())


def _f1(given: str, right: str) -> float:
    if given != right and {given, right} & {"yes", "no", "noanswer"}:  # these earn no partial credit
        return 0.0
    shared = (Counter(given.split()) & Counter(right.split())).total()
    return 2 * shared / (len(given.split()) + len(right.split())) if shared else 0.0
