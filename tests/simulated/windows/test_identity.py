"""What tells an element from others in any language."""

from pillion.input.geometry import Rect
from tests.simulated.windows.running import backend
from tests.simulated.windows.sim.world import App, Widget


async def test_an_inspected_element_has_its_id_its_class_and_its_limits(windows):
    properties = {"AutomationId": "zoom", "ClassName": "Slider"}
    App("WPF").root.children.append(Widget("Slider", "Stars", Rect(110, 540, 99, 20), properties=properties))
    async with backend() as opened:
        [window] = await opened.windows.all()
        [slider] = (node for node in (await opened.accessibility.read(window)).walk() if node.name == "Stars")
        slider = await opened.accessibility.inspect(window, slider.ref)
    assert (slider.id, slider.kind, slider.limits) == ("zoom", "Slider", (0, 100))
