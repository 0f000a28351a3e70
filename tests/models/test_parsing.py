import pytest

from graph_agent.models.parsing import json_objects, strip_thinking

TAGS = [
    ("<think>", "</think>"),
    ("<THINKING>", "</THINKING>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


@pytest.mark.parametrize(("opens", "closes"), TAGS)
def test_thinking_is_removed_whoever_opened_it_and_also_if_it_never_ends(opens, closes):
    thought = """Answer: Oban? Or {"port": "Oban"}, or {'port': it's hard"""
    assert strip_thinking(f"{opens}{thought}{closes}\nPort Ellen") == "Port Ellen"
    assert strip_thinking(f"{thought}{closes}Port Ellen") == "Port Ellen"
    assert strip_thinking(f"{opens}{thought}") == ""
    assert strip_thinking(f"Port Ellen {opens}{thought}") == "Port Ellen"


def test_code_keeps_the_indentation_of_its_first_line():
    assert strip_thinking("    a = 1\n    return a\n") == "    a = 1\n    return a"
    assert strip_thinking("\n<think>Hm.</think>\n\n    a = 1\n    return a") == "    a = 1\n    return a"
    assert strip_thinking("<think>Hm.</think> Yes") == "Yes"


def test_only_its_own_tag_ends_a_block():
    assert strip_thinking('<think><reason>It is cheap.</reason> {"decision": "AcceptOffer"}') == ""


@pytest.mark.parametrize(
    "answer",
    [
        '{"message": "You wrote </think> and then <think> to me."}',
        'def answer(text):\n    return text.split("</think>")[-1]',
        "Write `<thinking>` first.",
        "Plan inside <thinking> tags, or in <think>...</think> tags. Then answer.",
    ],
)
def test_a_quoted_tag_is_part_of_the_answer(answer):
    assert strip_thinking(answer) == strip_thinking(f"<think>Hm.</think>{answer}") == answer


@pytest.mark.parametrize(
    ("text", "objects"),
    [
        ('The set {1, 2} is small. {"score": 4}', [{"score": 4}]),
        ('{"score": 1} or rather {"score": {"of": 2}}', [{"score": {"of": 2}}, {"score": 1}]),
        ('{"score": 1} {"score": 1 + 1} {"score": 3}', [{"score": 3}]),
        ('{"score": 1} or rather {"score": ', []),
    ],
)
def test_objects_are_found_from_the_end_back_to_a_broken_one(text, objects):
    assert list(json_objects(text)) == objects
