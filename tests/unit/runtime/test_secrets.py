import pytest
from hypothesis import given
from hypothesis import strategies as st

from pillion.runtime.secrets import without_url_passwords
from pillion.tree.render import quote

PASSWORDS = st.text("aZ9:@%!$&*+=-_.~é", max_size=30).map(lambda rest: f"§{rest}§")


@given(PASSWORDS, st.sampled_from(["http://", "HTTPS://", "ftp://"]), st.integers(1, 80))
def test_the_password_of_a_url_is_withheld_wherever_a_result_cuts_it(password, scheme, limit):
    url = f"{scheme}me:{password}@example.test/a?b=c"
    kept = without_url_passwords({"open": [url], "text": f"loaded {quote(url, limit)}"})
    assert "§" not in str(kept)
    assert kept["open"] == [f"{scheme}me:(withheld)@example.test/a?b=c"]


def test_so_is_that_of_an_address_without_a_scheme():
    assert without_url_passwords("me:hunter2@example.test") == "me:(withheld)@example.test"


@pytest.mark.parametrize(
    "text", ["http://localhost:8080/@me", "mailto:me@example.test", "http://me@example.test:81", "at 10:30 me@x.test"]
)
def test_other_text_stays(text):
    assert without_url_passwords(text) == text
