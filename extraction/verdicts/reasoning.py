"""Tell a model's reasoning from its answer, so that a draft is never taken for the answer."""

import re

from extraction import jsontext

_MAX_CANDIDATES = 100
_TAGS = [
    (r"(?i:<(?:seed:)?think(?:ing)?>)", r"(?i:</(?:seed:)?think(?:ing)?>)"),
    (r"(?i:<reasoning>)", r"(?i:</reasoning>)"),
    (r"(?i:<thought>)", r"(?i:</thought>)"),
    (r"(?i:\[think\])", r"(?i:\[/think\])"),
    ("◁think▷", "◁/think▷"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
]
# gpt-oss answers in its final channel. A server that drops special tokens leaves the names of the
# role and the channel run together with the text, as in "analysisWe need…assistantfinal{".
_FINAL = r"<\|channel\|>\s?final(?:[^{\[]{0,40}?<\|message\|>)?|assistantfinal"
_OTHER_CHANNEL = (
    r"<\|channel\|>\s?(?:analysis|commentary)|assistant(?:analysis|commentary)"
    r"|\A\s*+(?:analysis(?![:,.]| [a-z(])|commentary to=)"
)
_BLOCKS = [*_TAGS, (_OTHER_CHANNEL, rf"{_FINAL}|assistant\sfinal|<\|(?:end|call|return)\|>")]
_ENDS = {f"opens{number}": re.compile(end) for number, (_start, end) in enumerate(_BLOCKS)}
_CLOSES = re.compile("|".join([*(end for _start, end in _TAGS), _FINAL]))
_TOKEN = re.compile(
    "".join(f"(?P<opens{number}>{start})|" for number, (start, _end) in enumerate(_BLOCKS))
    + f"(?P<closes>{_CLOSES.pattern})"
    + r"""|\{\s*+(?:["'“}]|/[/*]|\w++\s*+:|\Z)|\[\s*+\{"""
)
# In running prose, "[1]" is a citation and not a list.
_TOKEN_OR_LIST = re.compile(
    _TOKEN.pattern + r"""|\[\s*+["\[]|(?:(?<!\w )|(?<=json ))\[\s*+(?:[\]\d-]|true|false|null)"""
)


def after_reasoning(text: str, *, wants_list: bool = False) -> tuple[str, list[str]] | None:
    """The text after any reasoning, and its outermost stretches that start like an answer.

    None when the reasoning never ends.
    """
    found: list[str] = []
    position = answer_start = 0
    tokens = _TOKEN_OR_LIST if wants_list else _TOKEN
    while token := tokens.search(text, position):
        if ending := _ENDS.get(token.lastgroup or ""):
            if not (end := ending.search(text, token.end())):
                return None
            position = end.end()
            answer_start = answer_start if found else position
            continue
        if token["closes"]:
            # Some chat templates write the opening tag themselves, so all before is reasoning.
            found, position, answer_start = [], token.end(), token.end()
            continue
        position = token.start()
        if len(found) < _MAX_CANDIDATES:
            stop = jsontext.end_of_value(text, position) or len(text)
            candidate = text[position:stop].rstrip()
            if not _CLOSES.search(candidate) or _is_json(candidate):
                found.append(candidate)
                position = stop
                continue
        # A draft that was left unfinished has run on past the end of the reasoning.
        ends = [end.end() for end in _CLOSES.finditer(text, position)]
        if not ends:
            break
        found, position, answer_start = [], ends[-1], ends[-1]
    return text[answer_start:], found


def _is_json(text: str) -> bool:
    try:
        jsontext.loads(text)
    except jsontext.JsonError:
        return False
    return True
