import pytest

from pillion.tree.markup import is_marked_as_drop_down
from pillion.tree.node import Node


@pytest.mark.parametrize(
    ("classes", "is_marked"),
    [
        ("dropdown-value", True),
        ("wide select__placeholder", True),
        ("countryPickerText", True),
        ("dropdown-item selected", False),
        ("selected", False),
        ("select-none", False),
        ("select-all", False),
        ("", False),
    ],
)
def test_only_the_face_of_a_drop_down_is_marked_as_one(classes, is_marked):
    assert is_marked_as_drop_down(Node(1, "text", classes=classes)) == is_marked
