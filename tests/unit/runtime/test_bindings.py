import pytest

from pillion.backends.model import App
from pillion.runtime.vault.bindings import Binding, place_of, web_origin
from pillion.tree.node import Node

BROWSER, CHAT = App("Firefox", "firefox", "/usr/lib/firefox/firefox"), App("Chat", "chat", "/opt/chat/chat")
BANK = Binding(origin=web_origin("https://Bank.example/login"))


def frames(*urls):
    return [Node(None, "document", url=url) for url in urls]


@pytest.mark.parametrize(
    "url",
    [
        "http://bank.example/",
        "https://bank.example:8443/",
        "https://bank.example.evil.example/",
        "https://www.bank.example/",
        "https://bank.example@evil.example/",
        "https://evil.example\\@bank.example/",
        "https://bаnk.example/",
        "view-source:https://bank.example/",
        "about:blank",
        "",
    ],
)
def test_a_look_alike_is_another_place_even_within_the_real_page(url):
    assert not BANK.allows(place_of(BROWSER, frames(url, "https://bank.example/")))


def test_the_frame_of_the_field_decides():
    assert BANK.allows(place_of(BROWSER, frames("https://BANK.example:443/pay?x", "https://shop.example/")))


def test_an_apps_secret_stays_out_of_the_web_pages_that_it_shows():
    binding = Binding(executable=CHAT.executable)
    assert binding.allows(place_of(CHAT, [])) and binding.allows(place_of(CHAT, frames("app://chat/")))
    assert not binding.allows(place_of(CHAT, frames("https://ads.example/", "app://chat/")))
    assert not binding.allows(place_of(CHAT, frames("about:blank", "https://ads.example/", "app://chat/")))
    assert not Binding(executable=BROWSER.executable).allows(place_of(BROWSER, []))
