import pytest
from playwright.sync_api import expect

from annotate.models import Answer, Seat
from extraction.answers import Entry, State
from tests.journeys.workbench.bench import stored, stored_values
from tests.support import cast


@pytest.fixture
def project(db):
    properties = {
        "city": {"type": ["string", "null"]},
        "kind": {"enum": ["board", "sales", "audit"]},
        "urgent": {"type": "boolean"},
    }
    return cast.new_project({"type": "object", "properties": properties})


@pytest.fixture(autouse=True)
def _documents(project):
    cast.add_documents(project, "ACME will meet in Lyon.", "ACME will meet in Lima.")


def dispatch(screen, **event):
    """For what a scripted keyboard cannot do: AltGr, auto-repeat and composition."""
    screen.page.evaluate(
        """(init) => document.activeElement.dispatchEvent(
             new KeyboardEvent("keydown", { bubbles: true, cancelable: true, ...init }))""",
        event,
    )


def test_absent_and_number_keys_answer_a_document(bench, first):
    screen = bench(first)
    screen.keys("Alt+a", "2", "2", "Enter")
    screen.is_at("d2")

    assert stored_values(first) == {"city": None, "kind": "sales", "urgent": False}


def test_ambiguous_and_unlisted_take_a_note(bench, first):
    screen = bench(first)
    screen.keys("Alt+m")
    screen.type("Two meetings")
    screen.keys("Enter", "Alt+l")
    screen.type("a picnic")
    screen.keys("Enter", "1", "Control+Enter")
    screen.is_at("d2")

    assert stored(first)["city"] == Entry(State.AMBIGUOUS, note="Two meetings")
    assert stored(first)["kind"] == Entry(State.UNLISTED, note="a picnic")


def test_typing_a_value_takes_back_absent(bench, first):
    screen = bench(first)
    screen.keys("Alt+a")
    screen.input("city").fill("Lyon")

    expect(screen.field("city").get_by_role("checkbox", name="Absent")).not_to_be_checked()


def test_skip_and_previous(bench, first):
    screen = bench(first)
    screen.keys("Alt+a", "1", "1", "Enter")
    screen.is_at("d2")
    screen.keys("Alt+p")
    screen.sees("Submitting again corrects your answer")
    expect(screen.field("kind").get_by_role("radio", name="board")).to_be_checked()
    screen.press("Leave it as it is")
    screen.is_at("d2")
    screen.keys("Alt+k")
    screen.type("Illegible")
    screen.keys("Enter")
    screen.has_finished()

    assert first.seats.get(state=Seat.State.SKIPPED).skip_reason == "Illegible"


def test_plain_keys_are_text_in_an_input_and_shortcuts_outside_it(bench, first):
    screen = bench(first)
    screen.type("1?")
    expect(screen.input("city")).to_have_value("1?")
    expect(screen.page.get_by_role("dialog")).to_be_hidden()

    screen.keys("Escape", "?")
    expect(screen.page.get_by_role("dialog", name="Keys")).to_contain_text("Alt+A")


@pytest.mark.parametrize(
    ("event", "fires"),
    [
        ({"key": "a", "code": "KeyA", "altKey": True}, True),
        ({"key": "å", "code": "KeyA", "altKey": True}, True),
        ({"key": "a", "code": "KeyA", "altKey": True, "repeat": True}, False),
        ({"key": "a", "code": "KeyA", "altKey": True, "isComposing": True}, False),
        ({"key": "á", "code": "KeyA", "altKey": True, "ctrlKey": True}, False),
        ({"key": "æ", "code": "KeyA", "altKey": True, "modifierAltGraph": True}, False),
    ],
    ids=["Alt", "Option on a Mac", "held down", "composing", "AltGr on Windows", "AltGr"],
)
def test_a_shortcut_fires_only_when_it_is_meant(bench, first, event, fires):
    screen = bench(first)
    expect(screen.input("city")).to_be_focused()
    dispatch(screen, **event)

    assert screen.field("city").get_by_role("checkbox", name="Absent").is_checked() is fires


def test_enter_that_ends_a_composition_stays_in_the_field(bench, first):
    screen = bench(first)
    dispatch(screen, key="Enter", code="Enter", isComposing=True)

    expect(screen.input("city")).to_be_focused()


def test_the_question_mark_of_a_spanish_keyboard_opens_the_keys(bench, first):
    screen = bench(first)
    screen.keys("Escape")
    dispatch(screen, key="?", code="Minus", shiftKey=True)

    expect(screen.page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_holding_enter_down_does_not_run_on_to_submit(bench, first):
    screen = bench(first)
    screen.keys("Alt+a", "1")
    screen.keys("Space")
    for _repeat in range(5):
        screen.page.keyboard.down("Enter")
    screen.is_saved()

    expect(screen.page.get_by_role("button", name="Submit")).to_be_focused()
    assert not Answer.objects.exists()


def test_page_down_scrolls_the_document_and_keeps_the_field(bench, project, first):
    cast.add_documents(project, "ACME item\n" * 45 + "The total")
    for _earlier in range(2):
        cast.answer(first, city=None, kind="board", urgent=False)
    screen = bench(first)
    screen.keys("PageDown")

    assert screen.page.get_by_role("region", name="Document").evaluate("e => e.scrollTop") > 0
    expect(screen.input("city")).to_be_focused()
