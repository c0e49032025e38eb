"""Telling a model's private reasoning, which holds drafts of an answer, from what it says.

Most models put their reasoning in a tag with a name such as `think` or `reasoning`, in one kind of bracket or another.
A chat template may write the opening tag itself, so that the reply has only the closing one.
"""

import re

_NAME = r"[\w:]{0,20}(?:think|thought|reason|analysis|scratchpad)\w{0,20}"
_OPENS = rf"""
    [<◁] (?<!:\ <) \|?                          # as in <seed:think>, ◁think▷ and <|START_THINKING|>,
        (?!end_|(?-i:Thinking))                 # but in `CHOICE: <Thinking>` the word is a pole
        {_NAME} \|? [>▷]
    | \[think\]
    | <unused94>
    | <\|channel\|?> \s* (?:thought|analysis)   # the channels of Gemma and gpt-oss
    | \A(?-i:analysis(?=[A-Z]))                 # gpt-oss, when the server has left out the special tokens
"""
_CLOSES = rf"""
    [<◁\[] \|? (?:/|end_) {_NAME} \|? [>▷\]]    # as in </think>, [/THINK] and <|END_THINKING|>
    | <unused95>
    | <channel\|>                               # Gemma
    | <\|channel\|> (?:                         # gpt-oss: the final channel begins, or that of analysis ends
        final .{{0,40}}? <\|message\|>
        | analysis<\|message\|> (?:(?!<\|).)* <\|end\|>
    )
    | assistantfinal                            # gpt-oss, without the special tokens
    | \[begin\ final\ response\]                # Apriel
    | \A.{{6,9}}\ my\ thought\ process: .* \ my\ response:  # Granite
"""
_FLAGS = re.IGNORECASE | re.DOTALL | re.VERBOSE
_OPENING = re.compile(_OPENS, _FLAGS)
_CLOSING = re.compile(_CLOSES, _FLAGS)
_BLOCK = re.compile(rf"(?:{_OPENS}) (?:(?!{_OPENS}).)*? (?:{_CLOSES})", _FLAGS)
_SIGNS = ("<", "◁", "[/", "[THINK", "[think", "[BEGIN", "assistantfinal", "my response:")  # far quicker to look for
# The markers that such models put around the answer itself.
_FRAME = re.compile(r"<\|start\|>assistant|<\|\w+\|?>|<\w+\|>|</?(?:answer|response)>|\[END FINAL RESPONSE\]")


def outside_think_tags(reply: str | None) -> str:
    """The reply without `<think>`, the one marker that earlier releases knew. Their stored dialogues depend on this."""
    return (reply or "").rpartition("</think>")[2].partition("<think>")[0]


def visible(reply: str | None) -> str:
    """The reply without its reasoning. A lone closing marker hides all before it, and an opening one all after."""
    text = outside_think_tags(reply)
    if not (text.startswith("analysis") or any(sign in text for sign in _SIGNS)):
        return text
    said = _BLOCK.sub("\n", text)
    said = _CLOSING.split(said)[-1]
    said = _OPENING.split(said)[0]
    return text if said == text else _FRAME.sub("", said)


def reasoning_end(reply: str | None) -> int:
    """The place in the reply where its reasoning is marked as over, or 0."""
    return max((found.end() for found in _CLOSING.finditer(reply or "")), default=0)
