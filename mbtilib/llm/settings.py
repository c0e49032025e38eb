"""What a run sends with every request, checked before anything is sent."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mbtilib.errors import InputError
from mbtilib.llm.client import endpoint
from mbtilib.llm.quirks import KEY_VARIABLE

MAX_CONCURRENCY = 512
ExtraBody = str | Mapping[str, Any] | None
_SECRET = (
    r'"([\w-]*(api.?key|secret|password|authorization|credentials?)[\w-]*|([\w-]*(access|auth|session|api).?)?token)":'
)


@dataclass(frozen=True)
class Settings:
    model: str
    base_url: str
    concurrency: int
    temperature: float | None
    max_tokens: int
    timeout: float
    constrain: bool = False
    extra_body: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        endpoint(self.base_url)
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if not (self.model.strip() and 0 <= (self.temperature or 0) <= 2 and self.max_tokens >= 1 and self.timeout > 0):
            raise InputError("Give a --model, a --temperature from 0 to 2, and a --max-tokens and --timeout above 0.")
        for name in "model", "messages", "stream", *["response_format"] * self.constrain:
            if name in self.extra_body:
                raise InputError(f"--extra-body cannot set `{name}`, which this run needs for itself. Leave it out.")

    def request(self, **more: Any) -> dict[str, Any]:
        """A request's fields, but for its messages. They make its key in the store, so the usual ones never change."""
        temperature = None if self.temperature is None else float(self.temperature)
        fields = {"model": self.model, "temperature": temperature, "max_tokens": self.max_tokens}
        return {name: value for name, value in (fields | more | self.extra_body).items() if value is not None}


def read_extra_body(given: ExtraBody) -> dict[str, Any]:
    try:
        fields = json.loads(given) if isinstance(given, str) else dict(given or {})
        text = json.dumps(fields, allow_nan=False)
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise InputError("""--extra-body must be a JSON object, with double quotes, as in '{"seed": 1}'.""")
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if re.search(_SECRET, text, re.I) or (len(key) >= 8 and key in text):
        raise InputError(f"--extra-body is recorded, so it must hold no key or password. Put a key in {KEY_VARIABLE}.")
    return json.loads(text)
