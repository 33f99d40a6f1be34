"""An index never comes to mean another element."""

import os

import psutil
from hypothesis import given, settings
from hypothesis import strategies as st

from pillion.folders import state_folder
from pillion.runtime.records.indices import stored_indices
from tests.unit.runtime.scripted import Form, run_with_simulated_clock


@settings(max_examples=40)
@given(st.lists(st.sampled_from(["read", "read", "end", "start a", "start b", "reconnect", "restart"]), max_size=12))
def test_an_old_index_is_never_given_out_again(events):
    async def main():
        owners, form = {}, Form()
        runtime = form.runtime(indices=stored_indices())
        client, name = runtime.connect(), "default"
        lives = {}
        for life, event in enumerate(events):
            if event == "read":
                result = await client.call("get_app_state", {"app": "form", "screenshot": False})
                for element in result.elements:
                    owner = lives.setdefault(name, life), element.name
                    assert owners.setdefault(element.index, owner) == owner
                for index, owner in owners.items():
                    stranger = await client.call("verify_state", {"element_index": index, "timeout_ms": 0})
                    assert (stranger.outcome == "satisfied") == (owner[0] == lives[name])
            elif event == "end":
                await client.call("end_session", {})
                lives.pop(name, None)
                name = "default"
            elif event.startswith("start"):
                await client.call("start_session", {"name": (name := event[-1])})
            else:
                runtime = form.runtime(indices=stored_indices()) if event == "restart" else runtime
                client, name, lives = runtime.connect(), "default", {}

    run_with_simulated_clock(main())


def test_two_daemons_share_no_index_and_the_count_starts_again_with_the_machine():
    one, other = stored_indices(), stored_indices()
    numbers = [next(source) for _ in range(1200) for source in (one, other)]
    assert len(set(numbers)) == len(numbers)
    os.utime(state_folder() / "indices.json", (psutil.boot_time() - 60,) * 2)
    assert next(stored_indices()) == 1
