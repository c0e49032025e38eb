"""Executing one notebook through papermill, in a kernel of this very Python."""

import html
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, gettempdir
from typing import Any

import nbformat
import papermill
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from papermill.translators import PythonTranslator

from mbtilib.caller import tell
from mbtilib.errors import InputError
from mbtilib.runner import GC_THRESHOLD
from mbtilib.study.exhibits import parts
from mbtilib.study.exhibits.parameters import ACCOUNT

# Notebooks run side by side, so each keeps to one thread.
_ENVIRONMENT = {"PYTHONUTF8": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}
# Linux's allocator would hand each large array's memory back to the system, and then have to ask for it again.
_ENVIRONMENT |= {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
# A kernel collects garbage seldom while it runs, and not at all as it exits.
_SETUP = f"import atexit, gc; gc.set_threshold({GC_THRESHOLD}); atexit.register(gc.freeze); del atexit, gc"
_ARGUMENTS = ["--log-level=CRITICAL", f"--IPKernelApp.code_to_run={_SETUP}"]
_KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
_DEEPEST_FOLDER = 80  # bytes; a socket file's whole path may have 103 on macOS and 107 on Linux
_WIDGET = "application/vnd.jupyter.widget-view+json"
_PLACE = re.compile(r"""["']((?:Figure|Table|Algorithm) \d+)["']""")  # as in `paper="Table 2"`


def execute(
    source: Path,
    parameters: Mapping[str, Any],
    target: Path,
    variables: dict[str, str],
    kernels: list[AsyncKernelManager],
) -> None:
    """Write the executed notebook to `target`, even if it fails. Its kernel is added to `kernels`, for `stop`."""
    for name in "papermill", "traitlets":
        logging.getLogger(name).setLevel(logging.CRITICAL)
    is_too_deep = os.name == "posix" and len(os.fsencode(gettempdir())) > _DEEPEST_FOLDER
    with TemporaryDirectory(dir="/tmp" if is_too_deep else None) as sockets, TemporaryFile() as log:

        class Kernel(AsyncKernelManager):
            """Needs no registered kernel, ignores any that is, and talks over socket files, so no port can clash."""

            def __init__(self, **options: Any) -> None:
                private = {"transport": "ipc", "ip": f"{sockets}/k"} if os.name == "posix" else {}
                super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **private, **options)
                kernels.append(self)

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                arguments = [*options.get("extra_arguments", ()), *_ARGUMENTS]
                environment = os.environ | _ENVIRONMENT | variables
                await super().start_kernel(**options | {"env": environment, "extra_arguments": arguments}, stderr=log)

        try:
            notebook = papermill.execute_notebook(
                _literal(source),
                _literal(target),
                dict(parameters),
                kernel_name="python3",
                language="python",  # editors may save a notebook without its `kernelspec`
                kernel_manager_class=Kernel,
                progress_bar=False,
                request_save_on_cell_execute=False,
                record_timing=False,
            )
        except papermill.PapermillExecutionError as error:
            line = error.source.strip().partition("\n")[0][:60]
            cause = error.evalue.partition("\n")[0] if error.ename == "InputError" else f"{error.ename}: {error.evalue}"
            raise InputError(f"{source.name} failed in cell In [{error.exec_count}] (`{line}`): {cause}") from None
        except RuntimeError as error:  # Jupyter's class for a kernel that never answered, or that died later
            log.seek(0)
            said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            cause = f"Its last words were: {said}" if said else "The machine may be out of memory"
            raise InputError(f"The kernel of {source.name} stopped ({error}). {cause}.") from None
    _repeat_accounts(notebook)


def _repeat_accounts(notebook: nbformat.NotebookNode) -> None:
    """Of all that a notebook shows, the terminal gets its accounts of a user's files."""
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if output.get("metadata", {}).get(ACCOUNT):
                tell(output.data["text/plain"])


def stop(kernels: list[AsyncKernelManager]) -> None:
    for kernel in kernels:
        if process := getattr(kernel.provisioner, "process", None):
            process.kill()


def tidy(path: Path, out: str) -> None:
    """Rewrite an executed notebook without timings, scratch paths and live widgets, so equal runs give equal files."""
    notebook = nbformat.read(path, as_version=4)
    notebook.metadata = {"kernelspec": _KERNELSPEC, "language_info": notebook.metadata["language_info"]}
    notebook.cells = _without_skipped_parts(notebook.cells)
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        if "injected-parameters" in cell.metadata.get("tags", ()):
            cell.id = "injected-parameters"
            cell.source = re.sub(r"(?m)^out = .*$", lambda _: f"out = {PythonTranslator.translate(out)}", cell.source)
        if "outputs" in cell:
            cell.outputs = [kept for output in cell.outputs for kept in _without_widgets(output)]
    nbformat.write(notebook, path)


def _without_skipped_parts(cells: list[nbformat.NotebookNode]) -> list[nbformat.NotebookNode]:
    """Of a skipped part, only the cell that says so stays, with the one that ends the part.

    The notice's metadata get the `places` in the paper, such as "Algorithm 1", that the part's exhibits stand for.
    """
    kept = []
    notice = None
    for cell in cells:
        code = cell.source if cell.cell_type == "code" else ""
        if parts.END in code:
            notice = None
        if notice:
            notice.metadata.setdefault("places", []).extend(_PLACE.findall(code))
        else:
            kept.append(cell)
            notices = [output for output in cell.get("outputs", ()) if output.get("metadata", {}).get(parts.SKIPPED)]
            notice = notices[-1] if notices else None
    return kept


def _without_widgets(output: nbformat.NotebookNode) -> list[nbformat.NotebookNode]:
    """Of an explorer, only the still picture stays, with its caption under it."""
    if _WIDGET in output.get("data", {}):
        return []
    if not output.get("metadata", {}).pop("still", False):
        return [output]
    del output.data["text/html"]  # it only deals with the widget that is now gone
    caption = output.metadata.pop("caption")
    page = f'<p class="aside mathjax_ignore tex2jax_ignore">{html.escape(caption)}</p>'
    return [output, nbformat.v4.new_output("display_data", {"text/html": page, "text/plain": caption})]


def _literal(path: Path) -> str:
    """Papermill fills in `{name}` in a path."""
    return str(path).replace("{", "{{").replace("}", "}}")
