"""End to end against `transformers serve` with a real, tiny model. Its answers are poor; the plumbing is the point."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

import mbtilib

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CORPUS = pd.DataFrame(
    {"text": ["I love a loud party!", "I stayed in and read.", "We went for a walk."], "E/I": [0.1, 0.9, 0.5]}
)


@pytest.fixture
def url(pretrained, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        MODEL,
        "--host",
        address[0],
        "--port",
        str(address[1]),
    ]
    with (
        (log := tmp_path / "log").open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while "Uvicorn running" not in log.read_text():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.3)
            yield "http://{}:{}/v1".format(*address)
        finally:
            server.kill()


@pytest.mark.filterwarnings("ignore::mbtilib.errors.DataWarning")
@pytest.mark.slow
def test_transformers_serve(url, tmp_path):
    options = {"model": MODEL, "base_url": url, "out": tmp_path / "run", "max_tokens": 6, "concurrency": 2}
    for method, requests in ("zero-shot", 3), ("step-by-step", 6):
        done = mbtilib.evaluate(corpus=CORPUS, method=method, overwrite=True, **options)
        assert done.complete and done.usage["new"] == requests and done.usage["completion_tokens"] > 0
    assert mbtilib.evaluate(corpus=CORPUS, overwrite=True, **options).usage["stored"] == 3
    with pytest.raises(mbtilib.InputError, match="no log probabilities"):
        mbtilib.evaluate(corpus=CORPUS, method="logprob", overwrite=True, **options)
