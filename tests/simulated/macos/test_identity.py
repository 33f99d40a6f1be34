"""What tells an element from others in any language."""

from tests.simulated.macos.running import backend, on_mac
from tests.simulated.macos.sim.apps import Element, Fixture


@on_mac
async def test_an_element_has_its_id_its_subrole_and_its_limits_and_a_button_may_be_the_default(mac):
    window = Fixture().key_window
    facts = {"AXIdentifier": "zoom", "AXSubrole": "AXRatingIndicator", "AXMinValue": 1, "AXMaxValue": 5}
    Element(window, "AXSlider", "Stars", (10, 10, 90, 20), **facts)
    window.attributes["AXDefaultButton"] = Element(
        window, "AXButton", "Go", (10, 40, 90, 20), AXTopLevelUIElement=window
    )
    async with backend() as opened:
        [shown] = await opened.windows.all()
        nodes = {node.name: node for node in (await opened.accessibility.read(shown)).walk()}
        slider, button = [await opened.accessibility.inspect(shown, nodes[name].ref) for name in ("Stars", "Go")]
    assert (slider.id, slider.kind, slider.limits) == ("zoom", "AXRatingIndicator", (1, 5))
    assert [name for name, node in nodes.items() if node.is_default] == ["Go"]
    assert button.is_default
