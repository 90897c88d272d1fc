import pytest

from tests.views.browsing import client_of, url


@pytest.mark.parametrize("ticked", ["a\0b", "²", "9" * 30, "9" * 5000], ids=len)
def test_a_ticked_id_that_names_nothing_gets_a_message(document, manager, ticked):
    form = {"action": "family", "documents": ticked, "text": "a"}

    response = client_of(manager).post(url(manager, "bulk"), form, follow=True)

    assert [message.level_tag for message in response.context["messages"]] == ["error"]
