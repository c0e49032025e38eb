"""Downloading one file: waiting when the server asks, going on where a transfer broke off, and saying why it failed."""

import math
import random
import sys
import time
from contextlib import suppress

import requests
from urllib3.exceptions import InvalidHeader, MaxRetryError
from urllib3.util import Retry

from mbtilib.errors import InputError

TIMEOUT = (4, 20)  # seconds to connect, and between two packets
TRIES = 6
PATIENCE = 300  # the most seconds to wait before another try
NEVER = math.inf  # the wait after a failure that another try would not mend


def download(url: str, *, was_online: bool) -> bytes:
    """The file's content, or else an `InputError` with the cause and the cure of the last failure.

    A failure to connect is final unless the server answered a moment ago, so nobody without a network is kept waiting.
    The retries of urllib3 would not do: they are silent, and end once the content has begun to arrive.
    """
    content = bytearray()
    for tried in range(1, TRIES + 1):
        try:
            return _completed(url, content)
        except requests.RequestException as error:
            cause, cure, wait = _explained(error, was_online or tried > 1)
        if tried == TRIES or wait > PATIENCE:
            break
        wait += 2 ** (tried - 1) + random.SystemRandom().random()  # so that a class does not all ask again at once
        print(f"Fetching files: {cause}. Waiting {wait:.0f} s to try again. Ctrl-C stops.", file=sys.stderr)
        time.sleep(wait)
    raise InputError(f"{cause}. {cure}")


def _completed(url: str, content: bytearray) -> bytes:
    """Add the rest of the file to `content`, which keeps what has arrived if this fails."""
    # A range counts the bytes as they are sent, so the rest must come uncompressed.
    rest = {"Range": f"bytes={len(content)}-", "Accept-Encoding": "identity"} if content else {}
    with requests.get(url, headers=rest, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        if response.status_code != requests.codes.partial_content:
            content.clear()
        for piece in response.iter_content(2**14):
            content.extend(piece)
    return bytes(content)


def _explained(error: requests.RequestException, was_online: bool) -> tuple[str, str, float]:
    """The cause, the cure, and the least number of seconds before another try."""
    response = error.response
    if response is not None:
        status = response.status_code
        wait = _asked_wait(response)
        cure = f"Try again in {wait / 60:.0f} minutes" if wait > 90 else "Try again later"
        if status == 429 or (status == 403 and wait):
            return f"the server's rate limit was reached (HTTP {status})", cure, wait
        return f"HTTP {status}", cure, wait if status >= 500 else NEVER
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        cure = "Check this computer's date, or set REQUESTS_CA_BUNDLE to the file of your network's certificates"
        return "the server's certificate is not trusted", cure, NEVER
    if isinstance(error, ValueError) or any(isinstance(cause, MaxRetryError) for cause in error.args):
        return "no connection", "Try again online", 0 if was_online else NEVER
    return "the download broke off", "Try again later", 0


def _asked_wait(response: requests.Response) -> float:
    """The seconds in the header `Retry-After`, which may also hold a date."""
    with suppress(InvalidHeader):
        return Retry().get_retry_after(response.raw) or 0
    return 0
