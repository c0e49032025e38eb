"""The paragraphs that open with "At the paper's settings" hold no number that a run at those settings does not give."""

import nbformat
import pytest
from editing import INTERPRETATION, unsupported_numbers

from mbtilib.sources.bundled import NOTEBOOKS

SECTIONS = sorted(path.name for path in NOTEBOOKS.glob("0*.ipynb"))


@pytest.mark.slow
@pytest.mark.parametrize("name", SECTIONS)
def test_an_interpretation_quotes_the_run(study_results, name):
    executed = nbformat.read(study_results / "notebooks" / name, 4)
    assert not unsupported_numbers(executed, study_results)
    written = [cell.source for cell in nbformat.read(NOTEBOOKS / name, 4).cells if f"{INTERPRETATION}," in cell.source]
    checked = [cell.source for cell in executed.cells if cell.source.startswith(INTERPRETATION)]
    assert written and written == checked


@pytest.mark.slow
def test_a_wrong_number_is_caught(study_results):
    executed = nbformat.read(study_results / "notebooks/04-dreaddit.ipynb", 4)
    for cell in executed.cells:
        cell.source = cell.source.replace("p = 0.342", "p = 0.348").replace("11,390", "11,930")
    assert [text for text, _ in unsupported_numbers(executed, study_results)] == ["0.348", "11,930"]
