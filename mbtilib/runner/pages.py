"""Filling in the templates of the pages, and reading an executed notebook for them. No page needs the network."""

import html
import json
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from xml.etree.ElementTree import tostring

import nbformat
from jinja2 import Environment, PackageLoader, select_autoescape
from latex2mathml.converter import convert_to_element
from markupsafe import Markup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments.formatters import HtmlFormatter

from mbtilib.runner.folder import is_own
from mbtilib.sources.output import write_text
from mbtilib.study.claims.row import STATUSES, WEIGHTS
from mbtilib.study.exhibits.parameters import OWN_DATA, as_typed

TEMPLATES = Environment(
    loader=PackageLoader("mbtilib.runner"), autoescape=select_autoescape(), trim_blocks=True, lstrip_blocks=True
)
_EQUALS = "<mo>&#x0003D;</mo>"
_WIDE_SPACE = '<mspace width="2em" />'
_SECTION_LINK = re.compile(rf"(?P<stem>(\d+-|{OWN_DATA})[^/#]+)\.ipynb(#.*)?")


class _Renderer(IPythonRenderer):
    """Browsers typeset MathML themselves. What the converter cannot read stays as it was typed."""

    pages: Collection[str] = ()

    def inline_math(self, body: str) -> str:
        return _mathml(body, "inline") or super().inline_math(body)

    def block_math(self, body: str) -> str:
        parts = _mathml(body, "block")
        return f'<div class="formula scroll" tabindex="0">{parts}</div>' if parts else super().block_math(body)

    def link(self, text: str, url: str, title: str | None = None) -> str:
        """A link to another notebook leads to its page, or is plain text if that notebook has none."""
        if url.startswith("lessons/glossary.md"):
            return super().link(text, url.replace("lessons/glossary.md", "../glossary.html"), title)
        if url.startswith("lessons/"):
            return f"{text} (the notebook <code>{html.escape(url)}</code>)"
        if found := _SECTION_LINK.fullmatch(url):
            page = f"{found['stem']}.html"
            if page in self.pages:
                return super().link(text, page, title)
            return f"{text} (<code>mbtilib run {html.escape(found['stem'])}</code>)" if is_own(page) else text
        return super().link(text, url, title)

    def heading(self, text: str, level: int, **_: object) -> str:
        """With the anchor that Jupyter gives it, so that a link within a notebook works on its page too."""
        anchor = html.escape(Markup(text).striptags().replace(" ", "-"))
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def table(self, text: str) -> str:
        return f'<div class="scroll" tabindex="0"><table>{text}</table></div>'


def markdown(source: str, attachments: dict | None = None, pages: Collection[str] = ()) -> Markup:
    renderer = _Renderer(escape=False, exclude_anchor_links=True, attachments=attachments)
    renderer.pages = pages
    return Markup(MarkdownWithMath(renderer=renderer).render(source))


TEMPLATES.globals |= {"statuses": STATUSES, "weights": WEIGHTS, "markdown": markdown, "as_typed": as_typed}
TEMPLATES.tests["own"] = is_own
TEMPLATES.filters["by_number"] = lambda places: sorted(places, key=lambda place: (len(place), place))  # 9 before 10


def write(path: Path, template: str = "", /, **values: object) -> None:
    """Fill in a template, which by default has the file's own name."""
    write_text(path, TEMPLATES.get_template(template or path.name).render(values))


def notebook_page(notebook: Path, section: str, changed: Mapping[str, object], pages: Collection[str]) -> str:
    """`changed` has the parameters that are not the paper's, and `pages` the other notebooks' pages that exist."""
    return TEMPLATES.get_template("notebook.html").render(
        section=section,
        cells=nbformat.read(notebook, as_version=4).cells,
        changed=changed,
        pages=pages,
        colours=Markup(HtmlFormatter().get_style_defs(".highlight")),
        code=lambda source: Markup(_Renderer().block_code(source, "python")),
    )


def outline(notebook: Path) -> dict:
    """An executed notebook's `page` and `title`, and by anchor its `outputs`, each with the heading above it.

    The notice of a skipped part also has the `places` in the paper that the part would have made.
    """
    headings: list[str] = []
    outputs = {}
    for cell in json.loads(notebook.read_bytes())["cells"]:
        if cell["cell_type"] == "markdown":
            headings += _headings("".join(cell["source"]))
        for output in cell.get("outputs", ()):
            if anchor := output.get("metadata", {}).get("anchor"):
                text = "".join(output["data"].get("text/markdown", ""))
                places = output["metadata"].get("places", [])
                outputs[anchor] = {"heading": headings[-1] if headings else "", "text": text, "places": places}
    title = headings[0] if headings else ""
    return {"notebook": notebook.name, "page": f"{notebook.stem}.html", "title": title, "outputs": outputs}


def _headings(source: str) -> list[str]:
    """The headings of some Markdown. A comment in a block of code is none."""
    without_code = re.sub(r"```.*?```", "", source, flags=re.DOTALL)
    return re.findall(r"^#+ (.+)", without_code, flags=re.MULTILINE)


def _mathml(latex: str, display: str) -> str:
    """Browsers break no line within MathML, so a new piece starts after each wide space and before each equals sign."""
    try:
        (row,) = convert_to_element(latex, display=display)
    except Exception:  # the converter's errors have no common class
        return ""
    start = '<math displaystyle="true">' if display == "block" else "<math>"
    terms = []
    for element in row:
        # The converter spells each symbol as a character reference, which must not be escaped again.
        term = tostring(element, encoding="unicode").replace("&amp;#", "&#")
        if term == _WIDE_SPACE:
            terms.append(f"</math></span><span>{start}")
        elif term == _EQUALS:
            terms.append(f"</math>{start}{_EQUALS}")
        else:
            terms.append(term)
    return f"<span>{start}{''.join(terms)}</math></span>"
