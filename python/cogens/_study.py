"""Studies from Python's values."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain
from numbers import Real
from typing import Any, TypeAlias

from cogens import _core
from cogens._core import InputError

PathName: TypeAlias = str | os.PathLike[str]
Keys: TypeAlias = Mapping[str, Any]


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's and pandas' scalars and arrays
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _value(key: str, given: Any) -> Any:
    value = _plain(given)
    if key.endswith("probabilities") and isinstance(value, list) and all(isinstance(row, list) for row in value):
        value = list(chain(*value)) if len(set(map(len, value))) == 1 else value
    is_list = isinstance(value, list) and (all(map(_is_number, value)) or all(isinstance(x, str) for x in value))
    if is_list or isinstance(value, int | float | str):
        return value
    raise InputError(f"{key} must be a number, text, true, false, or a list of one kind, not {type(given).__name__}")


def _is_range(table: Keys) -> bool:
    return bool(table.keys() & {"from", "to"})


def _dotted(name: str, table: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested tables. A sweep's ranges are leaves."""
    if not isinstance(table, Mapping):
        raise InputError(f"{name} must be a dict of keys, not {type(table).__name__}")
    for key, value in table.items():
        if isinstance(value, Mapping) and not _is_range(value):
            yield from _dotted(name, value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _sweep(study: _core.Study, key: str, given: Any) -> None:
    values = _plain(given)
    if isinstance(values, list):
        study.sweep(key, [_value(key, value) for value in values])
        return
    match {"scale": "linear"} | {name: _plain(x) for name, x in values.items()} if isinstance(values, Mapping) else {}:
        case {
            "from": int(start) | float(start),
            "to": int(end) | float(end),
            "count": int(count),
            "scale": "linear" | "log" as scale,
            **others,
        } if not others and 0 < count < 2**31:
            study.sweep_range(key, start, end, count, scale == "log")
        case _:
            example = {"from": 1e-6, "to": 1e-4, "count": 9, "scale": "log"}
            raise InputError(f"the sweep of {key} is {given!r}; give a list, or a range such as {example}")


def change(study: _core.Study, keys: Keys) -> _core.Study:
    """Applies dotted keys and nested tables, `sweep` and `variants` among them."""
    if not isinstance(keys, Mapping):
        raise InputError(f"keys are given as a dict, as in {{'learning.rate': 1e-5}}, not {type(keys).__name__}")
    for key, value in _dotted("a study", {name: x for name, x in keys.items() if name not in ("sweep", "variants")}):
        section, _, rest = key.partition(".")
        if section == "sweep":
            _sweep(study, rest, value)
        elif section == "variants":
            variant, _, changed = rest.partition(".")
            study.variant(variant, [(changed, _value(changed, value))])
        else:
            study.set(key, _value(key, value))
    for key, values in _dotted("sweep", keys.get("sweep", {})):
        _sweep(study, key, values)
    variants = keys.get("variants", {})
    if not isinstance(variants, Mapping):
        raise InputError(f"variants must be a dict of names, each with its changes, not {type(variants).__name__}")
    for name, changes in variants.items():
        study.variant(str(name), [(key, _value(key, x)) for key, x in _dotted(f"the variant {name}", changes)])
    return study


def folder_of(path: PathName) -> str:
    if not (text := os.path.expanduser(path)):
        raise InputError("the folder's name is empty")
    return text


def study_of(study: PathName | Keys) -> _core.Study:
    return _core.Study(study) if isinstance(study, str | os.PathLike) else change(_core.Study(), study)
