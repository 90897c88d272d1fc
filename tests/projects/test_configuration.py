import pytest

from annotate.domain.projects.configuration import project_named
from extraction.errors import InputError
from tests.support import cast


@pytest.mark.parametrize("slug", ["", "two words", "a/b", "ñ", "acme\n", "a" * 51])
def test_a_short_name_must_fit_in_a_url(db, slug):
    with pytest.raises(InputError, match="short name"):
        cast.new_project(slug=slug)


def test_a_short_name_is_taken_once(project):
    with pytest.raises(InputError, match="already a project"):
        cast.new_project()


def test_a_contract_needs_a_field(db):
    with pytest.raises(InputError, match="no field"):
        cast.new_project({"type": "object"})


def test_a_name_loses_control_codes_but_keeps_its_words_apart(db):
    assert cast.new_project(name="ACME\u00a0Corp\npay\0slips").name == "ACME Corp payslips"


def test_a_misspelt_project_gets_a_hint(project):
    with pytest.raises(InputError, match="Did you mean “acme”"):
        project_named("acne")
