"""What several test modules share."""

import ast
import json
import os
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory
from unittest.mock import patch

import nbformat
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from mbtilib.sources.bundled import NOTEBOOKS


@contextmanager
def serving(handler):
    class Server(ThreadingHTTPServer):
        request_queue_size = 256

        def handle_error(self, *_):
            pass  # a client that hangs up is part of some tests

    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def mostly_slow(cases, *, spread=False):
    """Parameters of which `make test` runs the first, and CI all. With `spread`, each case is several arguments."""
    first, *rest = cases
    return [first, *(pytest.param(*(case if spread else [case]), marks=pytest.mark.slow) for case in rest)]


def corrected_by_statsmodels(p_values, method):
    with patch("gc.collect"):  # statsmodels calls it, and it takes longer than a whole test
        return multipletests(p_values, method=method)[1]


def long(*items):
    """A ratings table from one text of ratings for each item; `_` is a missing one."""
    rows = [(f"i{n}", f"r{r}", x) for n, item in enumerate(items) for r, x in enumerate(item.split()) if x != "_"]
    return pd.DataFrame(rows, columns=["item", "rater", "rating"])


def defined_in(notebook, **parameters):
    """The functions that a section notebook defines, by name. They see its imports and these parameters."""
    for cell in nbformat.read(NOTEBOOKS / notebook, 4).cells:
        for node in ast.parse(cell.source).body if cell.cell_type == "code" else ():
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(node), parameters)
    return parameters


def write_notebook(path, *cells, parameters=""):
    head = f'{parameters}\nformats = ["png"]\nout = "scratch"\noffline = False'
    imports = "import pandas as pd\nfrom mbtilib.study.section import Section, say, show"
    start = f"{imports}\nstudy = Section({path.stem.lstrip('0123456789-')!r}, globals())"
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in (head, start, *cells)])
    book.cells[0].metadata.tags = ["parameters"]
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(book, path)


def numbers(text):
    """The numbers that stand as words of their own in a sentence."""
    return [float(each.replace(",", "")) for each in re.findall(r"(?<![\w.-])-?\d[\d,]*(?:\.\d+)?(?![\w-])", text)]


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def completion(text, finish="stop", prompt_tokens=10, **choice):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish} | choice
    return {"choices": [choice], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 2}}


@contextmanager
def chat_server(script):
    """A mock server. `script(request)` gives a reply's text, a whole body, or `(status, body, headers)`."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"  # a connection stays open for the next request
        disable_nagle_algorithm = True
        wbufsize = -1  # the headers and the body go out together

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"key": self.headers["Authorization"]})
            answer = script(requests[-1])
            status, body, *headers = answer if isinstance(answer, tuple) else (200, answer)
            body = json.dumps(completion(body) if isinstance(body, str | None) and status == 200 else body).encode()
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(body),
                **dict(*headers),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    # The mock speaks plain HTTP. With an empty folder of certificates, a client starts without loading any.
    with (
        serving(Handler) as url,
        TemporaryDirectory() as empty,
        patch.dict(os.environ, SSL_CERT_FILE="", SSL_CERT_DIR=empty),
    ):
        yield f"{url}/v1", requests


def big_five(users=60, seed=0):
    """A simulated corpus on a scale from 1 to 5, in which each trait has a word of its own."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.uniform(1, 5, (users, 2)).round(2), columns=["openness", "neuroticism"])
    words = [["art"] * rng.poisson(o**2) + ["worry"] * rng.poisson(n**2) for o, n in table.to_numpy()]
    texts = [" ".join(rng.permutation([*own, *rng.choice(["the", "cat", "we", "sat", "I"], 40)])) for own in words]
    about = {"gender": rng.choice(["f", "m"], users), "age": rng.integers(18, 70, users)}
    return table.assign(id=[f"{n:03}" for n in range(users)], text=texts, **about)


def predictions(corpus, trait, values, system="a", **more):
    return pd.DataFrame({"system": system, "item": corpus["id"], "trait": trait, "prediction": values, **more})
