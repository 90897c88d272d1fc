import pytest
from django.utils import timezone

from annotate.db.instances import unsaved
from annotate.models import Gold


def test_it_is_what_the_constructor_makes(project, document, django_assert_num_queries):
    given = {"document": document, "version_id": project.version.pk, "decision": None}
    given |= {"source": Gold.Source.AGREED, "created_at": timezone.now()}

    ours, theirs = unsaved(Gold, **given), Gold(**given)

    assert vars(ours) | {"_state": None} == vars(theirs) | {"_state": None}
    assert ours._state.adding
    with django_assert_num_queries(0):
        assert ours.document is document


def test_each_has_defaults_of_its_own():
    before = timezone.now()

    one, other = unsaved(Gold), unsaved(Gold)

    assert one.entries is not other.entries
    assert one.created_at >= before


def test_a_misspelt_column_is_refused():
    with pytest.raises(TypeError, match="Gold has no column entrys"):
        unsaved(Gold, entrys={})
