"""The one way to read a YAML file that a person wrote."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from station.config.limits import FIXED
from station.errors import InputError


def read_yaml(path: Path, max_bytes: int = FIXED.yaml_bytes) -> Any:
    """Dicts, lists and text, or None for an empty file. A refusal names the file.

    Every value stays text, since YAML's own guesses would turn OFF into false, the time 22:30
    into 1350 and the serial 0123 into 83.
    """
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"it is larger than {max_bytes // 1000} kB")
        _check_size(data)
        return yaml.load(data, _TextLoader)
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = str(error.strerror)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = (
            f"line {line} is not valid YAML ({error.problem}); check its brackets, "
            "and use plain spaces in place of tabs or no-break spaces"
        )
    except yaml.YAMLError:
        problem = "it is not UTF-8 text, so save it as that"
    raise InputError(f"{path} cannot be used: {problem}.")


def _check_size(data: bytes) -> None:
    """Measure the document as a stream, before any of it is built."""
    anchors: dict[str | None, tuple[int, int]] = {}  # the values and depth of what each marks
    opened: list[tuple[str | None, int]] = []  # each open list or section: anchor, values before it
    deepest = [0]  # the greatest depth reached in the document, and in each of those
    values = 0
    for event in yaml.parse(data, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            deepest.append(len(opened))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = opened.pop(), deepest.pop()
            anchors[anchor] = values - before, depth - len(opened)
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchors.get(event.anchor, (1, 0))
            deepest[-1] = max(deepest[-1], len(opened) + depth)
            values += size
        elif isinstance(event, yaml.ScalarEvent):
            values += 1
        if deepest[-1] > FIXED.yaml_depth:
            raise InputError(f"it is nested more than {FIXED.yaml_depth} levels deep")
        if values > FIXED.yaml_values:
            raise InputError(
                f"it holds more than {FIXED.yaml_values:,} values, counting its aliases"
            )


class _TextLoader(yaml.CBaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """Refuse a repeated key, which would silently replace the first."""
        keys = Counter(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
        if repeated := [key for key, count in keys.items() if count > 1]:
            raise InputError(f"'{repeated[0]}' is given twice, so join the two")
        return super().construct_mapping(node, deep)
