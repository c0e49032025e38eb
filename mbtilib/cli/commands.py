"""The command line. Data goes to standard output and progress to standard error."""

import io
import sys
import warnings

import typer

from mbtilib.caller import in_the_shell, listening, show_warnings_as_notes, spell_options
from mbtilib.cli import corpora, models, ratings, scores, study
from mbtilib.cli.terminal import note
from mbtilib.errors import DataWarning, InputError

app = typer.Typer(
    help="A reproducible study of personality detection from text, after the MbtiBench paper.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they print local variables, which may hold an API key
    rich_markup_mode=None,
)
app.command(context_settings={"ignore_unknown_options": True})(study.run)
app.command(context_settings={"ignore_unknown_options": True})(study.sweep)
for command in (
    study.init,
    study.fetch,
    ratings.agreement,
    ratings.softlabels,
    corpora.audit,
    models.evaluate,
    models.stress,
    corpora.split,
    scores.baseline,
    scores.score,
    scores.compare,
    scores.calibrate,
    corpora.features,
):
    app.command()(command)


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.simplefilter("default", DataWarning)
    show_warnings_as_notes()
    spell_options(in_the_shell)
    try:
        with listening(note):
            app(windows_expand_args=False)  # or a pattern for columns would turn into the names of files
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        sys.exit(f"Error: {error.strerror or error}{where}.")
