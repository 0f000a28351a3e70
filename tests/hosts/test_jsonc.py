import json
import random

from glee_mcp.cli.install import jsonc

NAMES = ["servers", "glee", "command", "a", 'q"}', "//"]
SCALARS = [1, -0.5, None, True, "", "/* no comment */", "http://x", "a,}", "\\", "é\u2028"]
GAPS = ["", "", " ", "\n  ", "\t", " // it's, {\n", '/* ", } */', "/*\n// */"]


def any_value(rng, depth, kinds=("scalar", "list", "object", "object")):
    kind = rng.choice(kinds) if depth else "scalar"
    if kind == "list":
        return [any_value(rng, depth - 1) for _ in range(rng.randrange(3))]
    if kind == "object":
        return {name: any_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(4))}
    return rng.choice(SCALARS)


def typed_by_hand(value, rng):
    if isinstance(value, dict):
        ends, parts = "{}", [f"{typed_by_hand(name, rng)}:{typed_by_hand(each, rng)}" for name, each in value.items()]
    elif isinstance(value, list):
        ends, parts = "[]", [typed_by_hand(each, rng) for each in value]
    else:
        return rng.choice(GAPS) + json.dumps(value, ensure_ascii=False) + rng.choice(GAPS)
    comma = "," if parts and rng.random() < 0.5 else ""
    return rng.choice(GAPS) + ends[0] + ",".join(parts) + comma + rng.choice(GAPS) + ends[1] + rng.choice(GAPS)


def with_value(document, path, value):
    if not path:
        return value
    document = document if isinstance(document, dict) else {}
    return document | {path[0]: with_value(document.get(path[0]), path[1:], value)}


def test_an_edit_changes_one_value_wherever_the_comments_and_commas_are():
    rng = random.Random(1)
    for _ in range(500):
        document = any_value(rng, 4, kinds=["object"])
        text = typed_by_hand(document, rng)
        assert jsonc.parse(text) == jsonc.parse(jsonc.without_trailing_commas(text)) == document
        edited = jsonc.put(text, NAMES[:3], ["new"])
        assert jsonc.parse(edited) == with_value(document, NAMES[:3], ["new"]), text


def test_an_addition_keeps_every_character_but_spaces_in_order():
    rng = random.Random(2)
    for _ in range(200):
        text = typed_by_hand(any_value(rng, 3, kinds=["object"]), rng)
        edited = iter(jsonc.put(text, ["unheard of"], 1))
        assert all(character in edited for character in "".join(text.split())), text


def test_of_two_members_with_one_name_the_last_is_edited():
    assert json.loads(jsonc.put('{"a": {"x": 1}, "a": {"y": 2}}', ["a", "z"], 3)) == {"a": {"y": 2, "z": 3}}


def test_a_file_of_comments_alone_keeps_them():
    assert jsonc.put("// later", ["a"], 1) == '// later\n{\n  "a": 1\n}\n'
