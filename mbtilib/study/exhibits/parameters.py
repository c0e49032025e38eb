"""Notebook parameters: which ones a notebook has, and what each may be."""

import ast
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError, ValidationInfo

from mbtilib import venues
from mbtilib.core.metrics import Bins
from mbtilib.errors import InputError, warn
from mbtilib.sources import bundled
from mbtilib.sources.ownership import paths_among
from mbtilib.traits import DIMENSIONS, trait_name

# `mbtilib run` sets this to JSON: the notebook's `section`, its `home` folder, and the `out` that it publishes to.
RUN_VARIABLE = "MBTILIB_RUN"
# The metadata of an output that says how a user's file was read. `mbtilib run` repeats it in the terminal.
ACCOUNT = "account"
OWN_DATA = "your-"  # how the name starts of a notebook that is about a user's data, and not about the paper
_INJECTED = "# Parameters\n"  # how the cell starts that papermill adds
_PLAIN = (str, int, float, list, tuple, dict, type(None))


def _listed(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


def _existing(path: str, info: ValidationInfo) -> str:
    """A path counts from the working folder, or else from the notebooks' folder or the `init` folder around it."""
    home: Path = (info.context or {})["home"]
    folders = [Path(), home / "..", home] if home.resolve().name == "notebooks" else [Path(), home]
    for folder in folders:
        if (folder / path).exists():
            return path if folder == Path() else str(folder / path)
    raise ValueError("there is no such file or folder")


def _dimension(name: str) -> str:
    if trait_name(name) not in DIMENSIONS:
        raise ValueError(f"choose from {', '.join(DIMENSIONS)}")
    return trait_name(name)


def _style(name: str, info: ValidationInfo) -> str:
    """A style of matplotlib's by name, or else a file. An empty name keeps the study's own style."""
    from matplotlib.style import available  # slow to import, and most runs name no style

    if name in ("", "default", *available):
        return name
    try:
        return _existing(name, info)
    except ValueError:
        raise ValueError(f"give a .mplstyle file, or one of {', '.join(available)}") from None


def _venue(venue: str | list[float]) -> str | list[float]:
    venues.widths(venue)
    return venue


_List = BeforeValidator(_listed)
_Path = Annotated[str, BeforeValidator(str), AfterValidator(_existing)]
_Names = str | list[str]  # commas are left to the reader, since a heading may hold one
_Dimension = Annotated[str, AfterValidator(_dimension)]

TYPES: dict[str, Any] = {
    **dict.fromkeys(["corpus", "linked", "stress_run", "dictionary", "weak"], _Path),
    **dict.fromkeys(["item", "rater", "rating", "trait_column"], _Names),
    **dict.fromkeys(["text_column", "trait_columns", "run_prediction", "scale"], _Names),
    **dict.fromkeys(["offline", "show_text", "anonymize", "embeddings", "no_header", "unordered"], bool),
    "out": Annotated[str, BeforeValidator(str)],
    "formats": Annotated[list[Literal["png", "pdf", "svg"]], _List],
    "style": Annotated[str, BeforeValidator(str), AfterValidator(_style)],
    "venue": Annotated[str | list[float], AfterValidator(_venue)],
    "seed": Annotated[int, Field(ge=0, lt=2**31)],
    "dimensions": Annotated[
        list[_Dimension], _List, Field(min_length=1), AfterValidator(lambda x: [*dict.fromkeys(x)])
    ],
    "tolerance": Annotated[float, Field(gt=0, le=1)],
    "bins": Bins,
    "reading": Literal["", "first", "final"],
    "runs": Annotated[list[_Path], _List],
    "levels": Annotated[list[str], _List],
    "layout": Literal["", "long", "raters-in-columns", "raters-in-rows", "levels-in-columns"],
    "repeats": Literal["", "all", "first", "last"],
    "predictions": _Path | Annotated[list[_Path], _List],
    "ratings": _Path | list[_Path],
    "id_column": str,
}
SET_BY_THE_RUN = ("out", "offline")
EVERY_NOTEBOOK = (*SET_BY_THE_RUN, "formats")
# The parameters that go on to a function's argument of another name.
ARGUMENTS = {"id_column": "id", "text_column": "text", "trait_columns": "traits", "tolerance": "tol"}
ARGUMENTS |= {"run_prediction": "prediction"}


def declared(notebook: Path) -> dict[str, Any]:
    """The names and defaults in the notebook's one cell tagged `parameters`."""
    try:
        cells = json.loads(notebook.read_text(encoding="utf-8"))["cells"]
        (cell,) = (cell for cell in cells if "parameters" in cell["metadata"].get("tags", ()))
        return {name: ast.literal_eval(value) for name, value in _assignments("".join(cell["source"])).items()}
    except (ValueError, KeyError, SyntaxError):
        raise InputError(
            f"{notebook.name} must be a notebook with one cell tagged `parameters`, of plain values."
        ) from None


def in_kernel(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The names and defaults of a running notebook's parameters, and of none of its other globals.

    The parameters cell is the last one in IPython's history that sets `out` and `offline`, unless that is the cell
    which papermill put after it. With no history, parameters are the plain values that came before the first section.
    """
    cells: list[dict[str, ast.expr]] = []
    for source in reversed(namespace.get("_ih", ())):
        with suppress(SyntaxError):
            assigned = _assignments(source)
            if set(SET_BY_THE_RUN) <= set(assigned):
                cells.append(assigned)
                if not source.startswith(_INJECTED):
                    break
    if not cells:
        return _before_the_first_section(namespace)
    defaults = {}
    for cell in cells[:2]:
        for name in cell.keys() & namespace.keys():
            if name in TYPES:
                defaults[name] = namespace[name]
            with suppress(ValueError):  # a computed value, such as a key from the environment, is no parameter
                defaults[name] = ast.literal_eval(cell[name])
    return {name: defaults[name] for name in namespace if name in defaults}


def check_spelling(namespace: Mapping[str, Any], names: Collection[str], section: str) -> None:
    """Catch a misspelt parameter, which the notebook would pass over. `names` are those of `in_kernel`."""
    history = namespace.get("_ih", ())
    for earlier, source in pairwise(history):
        if source.startswith(_INJECTED):
            declared = list(_assignments(earlier))
            for name in _assignments(source).keys() - declared:
                raise InputError(_no_such_parameter(name, declared))
    ours = _ours(section)
    for name in set(names) - ours.keys():
        for meant in get_close_matches(name, ours, n=1, cutoff=0.8):
            if meant not in names:
                raise InputError(_no_such_parameter(name, ours))
            warn(f"The study's own cells use the parameter `{meant}`, and not `{name}`.")


def _no_such_parameter(name: str, known: Collection[str]) -> str:
    near = get_close_matches(name, known, n=1)
    hint = f"did you mean `{near[0]}`?" if near else f"it has {', '.join(known)}."
    return f"This notebook has no parameter `{name}`; {hint}"


def _before_the_first_section(namespace: Mapping[str, Any]) -> dict[str, Any]:
    values = {}
    for name, value in namespace.items():
        if type(value).__name__ == "Section":
            break
        is_ipythons = name.startswith("_") or name in ("In", "Out")
        if not is_ipythons and (name in TYPES or isinstance(value, _PLAIN)):
            values[name] = value
    return values


def checked(name: str, value: object, default: object = None, *, section: str = "", home: Path = Path()) -> Any:
    """The value in its right type: `false` is a boolean and `E/I,T/F` a list. `home` is the notebook's folder.

    A parameter that a user added takes the type of its default. If it has the name of one in `TYPES`, that rule applies
    only where the study's own notebook of this section has the parameter, or where the default fits the rule. So
    `bins = 20` in any other section is a plain number.
    """
    is_ours = name in EVERY_NOTEBOOK or name in _ours(section)
    if name in TYPES and (is_ours or _fits(TYPES[name], value if default is None else default, home)):
        rule = TYPES[name]
    elif isinstance(default, list):
        rule = Annotated[list, _List]
    else:
        rule = Any if default is None else type(default)
    try:
        return _validated(rule, value, home)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ")
        raise InputError(
            f"The parameter {name} cannot be {problem['input']!r}: {cause[0].lower()}{cause[1:]}."
        ) from None


def changed(parameters: Mapping[str, Any], defaults: Mapping[str, Any], section: str) -> dict[str, Any]:
    """Those that differ from the study's own defaults, which are the paper's settings, or else from the notebook's."""
    usual = {**defaults, **_ours(section)}
    return {name: value for name, value in parameters.items() if value != usual[name] and name not in EVERY_NOTEBOOK}


def as_typed(parameters: Mapping[str, Any]) -> str:
    """The parameters in one line, such as `tolerance 0.01; dimensions E/I,T/F`."""
    typed = {name: ",".join(map(str, v)) if isinstance(v, list) else v for name, v in parameters.items()}
    return "; ".join(f"{name} {value}" for name, value in typed.items())


def paths(parameters: Mapping[str, Any]) -> list[Path]:
    """The files that these parameters point to: in a folder, its tables."""
    named = paths_among(parameters)
    files = []
    for path in named:
        files += sorted(path.glob("*.csv")) if path.is_dir() else [path]
    return [file for file in files if file.is_file()]


def _assignments(source: str) -> dict[str, ast.expr]:
    found = {}
    for line in ast.parse(source).body:
        if isinstance(line, ast.Assign | ast.AnnAssign):
            target = line.targets[0] if isinstance(line, ast.Assign) else line.target
            found[ast.unparse(target)] = line.value or ast.Constant(None)
    return found


@cache
def _ours(section: str) -> dict[str, Any]:
    """The parameters and defaults of the study's own notebook for this section, if it has one."""
    notebooks = [path for path in bundled.NOTEBOOKS.glob("*.ipynb") if path.stem.lstrip("0123456789-") == section]
    return declared(notebooks[0]) if notebooks else {}


def _fits(rule: Any, default: object, home: Path) -> bool:
    try:
        return _validated(rule, default, home) == default or isinstance(default, str)
    except ValidationError:
        return False


def _validated(rule: Any, value: object, home: Path) -> Any:
    adapter = TypeAdapter(rule, config=ConfigDict(coerce_numbers_to_str=True))
    return adapter.validate_python(value, context={"home": home})
