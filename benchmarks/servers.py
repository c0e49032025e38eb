"""Every prompting method and `stress` on llama.cpp and on Ollama, with a tiny model. It tests the plumbing only.

    make servers

It needs `llama-server` and `ollama` on the PATH, the `ml` extra, `gguf` and the release. Each server gets a free
port, and Ollama a scratch folder for its models. The exit is non-zero if under 95% of any constrained run's answers
are read, or if the prompts that are marked as cut are not just those that were too long.
"""

import os
import socket
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import requests
from huggingface_hub import snapshot_download
from to_gguf import convert

import mbtilib
from mbtilib.llm.posts import cut, numbered
from mbtilib.llm.prompts import Prompts
from mbtilib.llm.rated_traits import MBTI

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
USERS = {"zero-shot": 24, "step-by-step": 24, "few-shot": 24, "psycot": 8}
POSTS = 8  # of each user
STRESS_POSTS = 6
CONTEXT = 4096
SMALL_CONTEXT = 1000  # not a round size, which would give a cut away
OPTIONS = {"model": "smol", "max_tokens": 160, "concurrency": 1}
# SmolLM2's chat format.
TEMPLATE = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"


@contextmanager
def serving(command: Sequence[str], port: int, log: Path, variables: Mapping[str, str]) -> Iterator[str]:
    url = f"http://127.0.0.1:{port}/v1"
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | variables) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_up(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.3)
            yield url
        finally:
            server.terminate()


def is_up(url: str) -> bool:
    with suppress(requests.RequestException):
        return requests.get(f"{url}/models", timeout=2).ok
    return False


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def ollama(folder: Path, context: int) -> Iterator[str]:
    (folder / "Modelfile").write_text(f'FROM ./smol.gguf\nTEMPLATE """{TEMPLATE}"""\n')
    port = free_port()
    variables = {
        "HOME": str(folder),
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_CONTEXT_LENGTH": str(context),
        "OLLAMA_NO_CLOUD": "1",
    }
    with serving(["ollama", "serve"], port, folder / "ollama.log", variables) as url:
        create = ["ollama", "create", OPTIONS["model"]]
        subprocess.run(create, cwd=folder, env=os.environ | variables, check=True, capture_output=True)
        yield url


@contextmanager
def llama_cpp(folder: Path) -> Iterator[str]:
    port = free_port()
    command = ["llama-server", "--model", str(folder / "smol.gguf"), "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(CONTEXT), "--parallel", "1", "--threads", str(os.cpu_count())]
    with serving(command, port, folder / "llama.log", {}) as url:
        yield url


def shortened(posts: int | None) -> pd.DataFrame:
    corpus = mbtilib.read_corpus()
    return corpus.soft[["E/I"]].assign(posts=corpus.users["posts"].str[:posts]).reset_index()


def every_method(url: str, out: Path) -> Iterator[tuple[str, bool, pd.Series]]:
    """Each run's name, whether it was constrained, and its statuses."""
    options = OPTIONS | {"base_url": url}
    constrained = product(USERS, ("soft", "hard"), [True])
    plain = product(["zero-shot"], ("soft", "hard"), [False])
    for method, labels, constrain in [*constrained, *plain]:
        chosen = {"method": method, "labels": labels, "limit": USERS[method], "constrain": constrain}
        folder = out / f"{method}-{labels}-{constrain}"
        try:
            mbtilib.evaluate(corpus=shortened(POSTS), cut_posts=True, out=folder, **chosen, **options)
        except mbtilib.InputError as error:  # a run stops early if nearly every reply is cut off
            print(error)
        statuses = pd.read_csv(folder / "predictions.csv")["status"]
        yield f"{method}, {labels}", constrain, statuses if constrain else statuses[statuses != "not-run"]
    run = mbtilib.stress(limit=STRESS_POSTS, constrain=True, out=out, **options)
    yield "stress, profiles", True, pd.read_csv(out / "profiles.csv")["status"]
    yield "stress, answers", True, run.table["status"]


def overflow(url: str, folder: Path) -> Iterator[tuple[str, pd.Series, pd.Series]]:
    """For each kind of prompt: whether the model's own tokeniser makes it too long, and whether it was caught."""
    from transformers import AutoTokenizer

    tokeniser = AutoTokenizer.from_pretrained(folder / "weights")
    days = [f"今天是第{day}天，我一个人在家里看书，没有出门，也没有和朋友说话。" for day in range(40)]
    chinese = [days[:4], days[:20], days]
    cases = {
        "English posts": ("zero-shot", 24, shortened(None)),
        "Chinese posts": ("zero-shot", 3, pd.DataFrame({"id": list("abc"), "posts": chinese})),
        "PsyCoT's turns": ("psycot", 6, shortened(POSTS)),
    }
    for name, (method, limit, users) in cases.items():
        options = OPTIONS | {"base_url": url, "out": folder / "overflow", "dimensions": "E/I", "constrain": True}
        run = mbtilib.evaluate(corpus=users, method=method, limit=limit, cut_posts=True, overwrite=True, **options)
        statuses = run.table.set_index("item")["status"]
        lengths = {}
        for item, posts in users.set_index("id")["posts"][statuses.index].items():
            system, turns, _ = Prompts(constrain=True).rating(method, "soft", MBTI["E/I"], numbered(cut(posts)))
            messages = [{"role": "system", "content": system}]
            for turn in turns:
                messages += [{"role": "user", "content": turn}, {"role": "assistant", "content": '{"choice": "A"}'}]
            lengths[item] = len(tokeniser.apply_chat_template(messages[:-1], add_generation_prompt=True)["input_ids"])
        yield name, pd.Series(lengths) > SMALL_CONTEXT, statuses == "prompt-cut"


def main(folder: Path) -> bool:
    snapshot_download(MODEL, local_dir=folder / "weights", allow_patterns=["*.json", "*.safetensors"])
    convert(folder / "weights", folder / "smol.gguf")
    passed = True
    for server, start in ("Ollama", ollama(folder, CONTEXT)), ("llama.cpp", llama_cpp(folder)):
        with start as url:
            for name, constrain, statuses in every_method(url, folder / server):
                read = statuses == "ok"
                passed &= read.mean() >= 0.95 or not constrain
                kind = name if constrain else f"{name}, unconstrained"
                print(f"{server}, {kind}: {read.sum()} of {len(read)} read")
    with ollama(folder, SMALL_CONTEXT) as url:
        for name, is_long, caught in overflow(url, folder):
            passed &= is_long.any() and is_long.equals(caught.rename_axis(None))
            print(
                f"Ollama with {SMALL_CONTEXT:,} tokens, {name}: {(caught & is_long).sum()} of {is_long.sum()} cuts "
                f"caught; {(caught & ~is_long).sum()} false alarms among {(~is_long).sum()}"
            )
    return passed


if __name__ == "__main__":
    warnings.simplefilter("ignore", mbtilib.DataWarning)
    with TemporaryDirectory() as scratch:
        sys.exit(0 if main(Path(scratch)) else "A check failed.")
