"""YAML read as data: ``yes`` and ``007`` stay text until a setting's type says otherwise."""

from typing import Any, ClassVar

import yaml

from analysis.core.errors import SettingError


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        start: [rule for rule in rules if rule[0].endswith(":null")]
        for start, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        # A few nested aliases can stand for billions of values.
        if self.check_event(yaml.AliasEvent):
            raise yaml.YAMLError("aliases (*name) are not read; write the value out")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            keys = [key.value for key, _ in node.value]
            raise yaml.YAMLError(f"{max(keys, key=keys.count)!r} is given twice")
        return mapping


def parse_yaml(source: str | bytes, name: str) -> Any:
    """Read YAML into text, None, lists and dicts. ``name`` says in an error what was being read."""
    try:
        return yaml.load(source, _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f" (line {error.problem_mark.line + 1})" if error.problem_mark else ""
        raise SettingError(f"Cannot read {name}{line}: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise SettingError(f"Cannot read {name}: {str(error).splitlines()[0]}.") from None


class _TextDumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> Any:
        # Outside double quotes, Unicode's "next line" would be read back as a space.
        return super().represent_scalar(tag, value, '"' if "\x85" in value else style)


class _InlineLists(_TextDumper):
    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> Any:
        return super().represent_sequence(tag, sequence, flow_style=True)


def to_yaml(values: dict[str, Any], *, inline_lists: bool = False) -> str:
    """Write values so that ``parse_yaml`` and a settings class give them back."""
    dumper = _InlineLists if inline_lists else _TextDumper
    return yaml.dump(values, Dumper=dumper, sort_keys=False, allow_unicode=True, width=1000)
