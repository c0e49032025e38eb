"""What a lesson imports: its data, the checks of a student's code, and two ways to show a result."""

from mbtilib.caller import show_warnings_as_notes
from mbtilib.plots.style import use_style
from mbtilib.sources import release
from mbtilib.study.exercises import check, grade, ready
from mbtilib.study.inputs import Inputs
from mbtilib.study.section import say, show

__all__ = ["check", "grade", "ready", "say", "show", "start_lesson"]


def start_lesson() -> Inputs:
    """Set the figures' style, and give the study's data. Nothing is downloaded, so a class can share a cache."""
    show_warnings_as_notes()
    use_style()
    return Inputs(release.cached())
