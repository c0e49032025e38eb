"""A picture that follows its controls in a live notebook, and is a still picture everywhere else."""

import io
from base64 import b64encode
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import ipywidgets
import pandas as pd
from IPython.display import display
from jinja2 import Environment, PackageLoader
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from mbtilib.display import rounded

DPI = 130
STILL = "mbtilib-still"
_HTML: Any = Environment(loader=PackageLoader(__package__, "."), autoescape=True).get_template("explorer.html").module


class Scene(NamedTuple):
    """What a view has to say beside its picture. `private` rows are shown live, and left out of the still."""

    caption: str
    private: pd.DataFrame | None = None


class Explorer:
    """`view(ax, **values)` draws the scene for the controls' values. Margins are fixed, since laying out is slow.

    `prepare` runs before each drawing, and may set controls that depend on others.
    """

    def __init__(
        self,
        view: Callable[..., Scene],
        controls: dict[str, Any],
        *,
        height: float = 2.6,
        left: float = 0.22,
        prepare: Callable[[], None] = lambda: None,
    ) -> None:
        self.view = view
        self.controls = controls
        self._prepare = prepare
        self._preparing = False
        self._mark = ""
        self.figure = Figure((5.8, height * 0.8), DPI)
        self.figure.set_layout_engine("none")
        FigureCanvasAgg(self.figure)
        self.ax = self.figure.add_axes((left, 0.5 / height, 0.97 - left, 1 - 0.8 / height))
        self.picture = ipywidgets.Image(format="png", layout={"max_width": "750px"})
        self.words = ipywidgets.HTML()
        for name, control in controls.items():
            control.description = control.description or name.replace("_", " ").capitalize()
            control.observe(self.update, "value")
        self.update()

    def marked(self, mark: str) -> Self:
        """Put a caution, such as that the data are simulated, before the caption and in the picture."""
        self._mark = f"{mark}. "
        self.update()
        return self

    def update(self, _: object = None) -> None:
        if self._preparing:
            return
        self._preparing = True
        self._prepare()
        self._preparing = False
        self.ax.clear()
        scene = self.view(self.ax, **{name: control.value for name, control in self.controls.items()})
        self.scene = scene._replace(caption=self._mark + scene.caption)
        self.ax.set_xlabel(self._mark + self.ax.get_xlabel())
        png = io.BytesIO()
        self.figure.savefig(png, dpi=DPI, metadata={"Software": None}, pil_kwargs={"compress_level": 1})
        rows = self.scene.private
        table = "" if rows is None else rounded(rows, 2).to_html(index=False, border=0)
        self.picture.value = png.getvalue()
        self.words.value = str(_HTML.words(self.scene.caption, table))

    def _ipython_display_(self) -> None:
        """Two outputs, of which one shows: a live widget hides the still, and the still hides a widget that is gone.

        JupyterLab prefers a widget to any picture in the same output, even when it has no model to show.
        """
        still = f"{STILL}-{self.picture.model_id}"
        row = ipywidgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        hider = ipywidgets.HTML(f"<style>.{still} {{ display: none; }}</style>", layout={"display": "none"})
        live = ipywidgets.VBox([row, self.picture, self.words, hider])._repr_mimebundle_()
        display({**live, "text/plain": ""}, raw=True)

        names = ", ".join(control.description for control in self.controls.values())
        alt = f"{self.scene.caption} In JupyterLab this picture has controls: {names}."
        picture = b64encode(self.picture.value).decode()
        page = str(_HTML.still(still, picture, alt, self.scene.caption))
        bundle = {"text/html": page, "image/png": picture, "text/plain": alt}
        display(bundle, metadata={"image/png": {"alt": alt}, "still": True, "caption": alt}, raw=True)
