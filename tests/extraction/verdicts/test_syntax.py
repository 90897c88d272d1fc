import pytest
from hypothesis import given
from hypothesis import strategies as st

from extraction.verdicts.causes import CAUSES
from extraction.verdicts.syntax import MAX_OUTPUT_CHARACTERS, Reply, parse_reply
from tests.support.contracts import quick
from tests.support.corpora import corpus

PIECES = [*"{}[]\":,\\' \n\0a1", "\ud83d", "```", "<think>", "</think>", '{"a": 1}', '"a"', "1e999"]
REASONING = [
    ("<think>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("analysis ", " assistant final "),
    ("assistantanalysis", 'assistantcommentary to=functions.f json{"b": 1}assistantfinal'),
    ("<|channel>thought", "<channel|>"),
]
noise = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": {"b": 1}', "truncated"),
        ('```json\n{"a": 1\n```', "truncated"),
        ('{"a": 1, "a": 2, "b": "x', "truncated"),
        ('{"a": 1} {"a": 2} {"a', "truncated"),
        ('Let me see. <think>{"a": 1}', "truncated"),
        ('```\n{"a": 1, "a": 2}\n```', "duplicate_key"),
        ('"Lyon" is the city.', "free_text"),
        ("[Note] It is {probably} Lyon.", "free_text"),
        ('<think>{"a": 1}</think>I cannot tell.', "free_text"),
        ('{"a": 1} or not?</think>I cannot tell.', "free_text"),
        ('{"a": "a 5" nail"}', "malformed"),
        ("{'a': 1}", "malformed"),
        ("```\n{“a”: 1}\n```", "malformed"),
        ('```json\n[{"a": 1}]\n```', "malformed"),
        ('```json\n["a"]\n```', "malformed"),
        ('{"a": 1}}', "malformed"),
        ('[1, {"a": 1}', "malformed"),
        ('{ // note\n"a": {"b": 1} // more\n}', "malformed"),
        ('{"a": 1}<think>no</think>{"a": 2}', "malformed"),
        ('{"a": "\ud83d"}', "malformed"),
        ('{"a": 1e999999}', "malformed"),
        ('{"a": 1e99999999999999999999999}', "malformed"),
        pytest.param('{"a": ' + "9" * 5000 + "}", "malformed", id="digits"),
        pytest.param('{"a":' * 300 + "1" + "}" * 300, "malformed", id="depth"),
    ],
)
def test_unreadable_text_gets_its_cause_and_nothing_to_repair(text, cause):
    parsed = parse_reply(Reply(text))

    assert (parsed.cause, parsed.value) == (cause, None)


@pytest.mark.parametrize(
    "wrapper",
    [
        "See [1] and {this}: OBJECT.",
        '<think>{"a": "draft"} or {"a</think>\n```json\nOBJECT\n```',
        '<THINKING>{"a": "draft"}</THINKING>OBJECT',
        'Perhaps {"a": "draft"}.</think>OBJECT',
        'Perhaps {"a": [</think>OBJECT',
        'OBJECT<think>{"a": "draft"}</think>',
        'Perhaps {"a": "draft"}.[/THINK]OBJECT',
        *(f'{start}Perhaps {{"a": "draft"}} or {{"a{end}OBJECT' for start, end in REASONING),
        'We need {"a": "draft"}.assistantfinalOBJECT',
        "<|channel|>final <|constrain|>JSON<|message|>OBJECT<|return|>",
        "analysis of the receipt: OBJECT",
    ],
)
def test_the_one_object_outside_the_thinking_is_unwrapped(wrapper):
    parsed = parse_reply(Reply(wrapper.replace("OBJECT", '{"a": "}"}')))

    assert (parsed.cause, parsed.value) == ("wrapped", {"a": "}"})


@pytest.mark.parametrize(("start", "end"), REASONING)
def test_reasoning_with_no_answer_after_it_gives_nothing(start, end):
    thought = start + 'Perhaps {"a": "draft"}.'

    replies = [parse_reply(Reply(text)) for text in (thought, f"{thought}{end}I cannot tell.")]

    assert [(p.cause, p.value) for p in replies] == [("truncated", None), ("free_text", None)]


def test_a_think_tag_inside_a_value_is_only_text():
    assert parse_reply(Reply('Here: {"a": "</think>"}')).value == {"a": "</think>"}


def test_a_length_limit_matters_only_when_the_text_does_not_parse():
    assert parse_reply(Reply("{}", finish_reason="length")).cause is None
    assert parse_reply(Reply("Here: {} and", finish_reason="length")).cause == "truncated"


def test_text_past_the_size_limit_is_malformed():
    assert parse_reply(Reply("{}" + " " * MAX_OUTPUT_CHARACTERS)).cause == "malformed"


@pytest.mark.parametrize(
    ("unit", "cause"),
    [
        *((unit, "truncated") for unit in ("{", "{ ", '{"a":', "<think>")),
        *((unit, "free_text") for unit in ('"', "\\", " ", '{"</think>', "1")),
    ],
)
def test_long_repetition_gets_its_cause(unit, cause):
    assert parse_reply(Reply("x" + unit * 100_000)).cause == cause


@quick
@given(noise)
def test_any_text_gets_a_known_cause_or_parses(text):
    parsed = parse_reply(Reply(text))

    assert parsed.cause is None or parsed.cause in CAUSES
    assert parsed.cause != "wrapped" or isinstance(parsed.value, dict)


@quick
@given(noise.filter(lambda text: "</think>" not in text), noise)
def test_a_draft_is_never_unwrapped(thought, after):
    parsed = parse_reply(Reply(f'<think>{thought}{{"draft": 1}}</think>{after}'))

    assert parsed.value != {"draft": 1}


def test_all_valid_json_passes_but_for_repeated_keys():
    files = list((corpus("jsontestsuite") / "test_parsing").glob("y_*.json"))

    causes = {file.stem: parse_reply(Reply(file.read_bytes().decode())).cause for file in files}

    assert len(causes) == 95
    assert {name: cause for name, cause in causes.items() if cause} == {
        "y_object_duplicated_key": "duplicate_key",
        "y_object_duplicated_key_and_value": "duplicate_key",
    }
