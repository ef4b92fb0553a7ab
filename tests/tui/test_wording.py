import ast
import re
from pathlib import Path

import pytest

from station.tui.look import _REWORDED, sentence

ROOT = Path(__file__).parents[2]
COMMAND_LINE = re.compile(
    r"(?<![\w-])--[a-z]|(`|\b(run|with|or) )station (?!or\b|and\b)[a-z]|\boff_(line|command)"
)
# No key leads to these.
OUT_OF_REACH = ("cli", "studies", "tui", "image.py", "systemd.py", "transfer.py")
COMMANDS_ONLY = ("Raw files", "Flat board files", "Several ", "There is no measurement")


def texts(node):
    """Each string in the code, but for docstrings, with X for whatever is filled in."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "X" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


@pytest.fixture(scope="module")
def messages():
    return [
        text
        for package in ("station", "profiles", "drivers")
        for path in (ROOT / package).rglob("*.py")
        if not set(path.relative_to(ROOT).parts) & set(OUT_OF_REACH)
        for text in texts(ast.parse(path.read_bytes()))
        if " " in text and not text.startswith(COMMANDS_ONLY)
    ]


def test_each_rewording_still_has_a_message(messages):
    assert [p for p in _REWORDED if not any(re.search(p, text) for text in messages)] == []


def test_no_message_sends_the_operator_to_the_command_line(messages):
    assert [text for text in map(sentence, messages) if COMMAND_LINE.search(text)] == []
