"""Noticing that a server cut a prompt. Ollama does so, and answers as usual; only its count of tokens tells."""

from collections.abc import Awaitable, Callable

from mbtilib.llm.adaptations import NEWER_LIMIT, Request
from mbtilib.llm.replies import ItemError, Reply, ServerError
from mbtilib.text.counting import UNSPACED

PROMPT_CUT = "prompt-cut"
ADVICE = (
    "The server cut prompts to fit its context, so those answers are left out. For Ollama, restart the server with a "
    "larger OLLAMA_CONTEXT_LENGTH, such as 8192."
)
SMALLEST_CONTEXT = 256  # tokens: half of the smallest context in use. A lower count is no sign of a cut
_PADDING = "\n" + " ".join(map(str, range(16)))  # at least a token for each number


def fewest_tokens(messages: list[dict[str, str]]) -> float:
    """No tokeniser needs fewer: about one for a word, and one for two or three characters where there are no spaces."""
    text = " ".join(message["content"] for message in messages)
    spaced, characters = UNSPACED.subn("", text)
    return 0.9 * len(spaced.split()) + 0.4 * characters


class CutFinder:
    """A prompt that was cut to fit may have a plausible count. The test is to send it again with a few more words.

    Such a probe costs a request, so it is kept for counts that look like a context's size or half of it, and on Ollama
    for prompts that are longer than any that passed. `count` sends one, and gives its number of prompt tokens.
    """

    def __init__(self, count: Callable[[Request], Awaitable[int]]) -> None:
        self._count = count
        # The longest prompts that passed a probe.
        self._most_tokens = 0
        self._most_bytes = 0

    async def was_cut(self, request: Request, reply: Reply, tokens_before: int) -> bool:
        """`tokens_before` is the count for the dialogue's previous turn, which had two messages fewer."""
        tokens = reply.usage["prompt_tokens"]
        messages = request["messages"]
        if tokens_before >= SMALLEST_CONTEXT and 0 < tokens < tokens_before + fewest_tokens(messages[-2:]):
            return True  # the count failed to grow with the dialogue
        if SMALLEST_CONTEXT <= tokens < fewest_tokens(messages):
            return True

        size = sum(len(message["content"].encode()) for message in messages)
        is_round = tokens % 512 in (511, 0, 2, 3)  # a server may leave room for a token, or keep a few beside the half
        is_longest = reply.is_from_ollama and (tokens > self._most_tokens or size > self._most_bytes)
        needs_a_probe = SMALLEST_CONTEXT <= tokens <= size and (is_round or is_longest)
        if not needs_a_probe:
            return False
        try:
            padded_tokens = await self._count(_padded(request))
        except (ItemError, ServerError):  # a server that refuses a prompt does not cut it
            return False
        # A cut prompt's count stays as it is. If it falls, only the padding overflowed the context.
        if padded_tokens == tokens:
            return True
        self._most_tokens = max(self._most_tokens, tokens)
        self._most_bytes = max(self._most_bytes, size)
        return False


def _padded(request: Request) -> Request:
    """The request with a few more words in its last message, and room for one token of reply."""
    *earlier, last = request["messages"]
    longer = last | {"content": last["content"] + _PADDING}
    limit = NEWER_LIMIT if NEWER_LIMIT in request else "max_tokens"
    return request | {"messages": [*earlier, longer], limit: 1}
