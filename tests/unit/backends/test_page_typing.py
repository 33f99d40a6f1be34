import pytest

from pillion.backends.linux.page_typing import type_in_bursts
from pillion.backends.model import Interrupted, Unavailable

TEXT = "abcdefghij" * 4


@pytest.mark.parametrize(("stop", "of_its_burst"), [(Unavailable("gone"), 0), (Interrupted("user_active", "", 3), 3)])
async def test_a_stop_counts_the_characters_of_earlier_bursts(stop, of_its_burst):
    sent = []

    async def send(burst):
        if len(sent) == 2:
            raise stop
        sent.append(burst.text)

    with pytest.raises(Interrupted) as caught:
        await type_in_bursts(TEXT, None, send)
    assert "".join(sent) + TEXT[32 : 32 + of_its_burst] == TEXT[: caught.value.typed]
