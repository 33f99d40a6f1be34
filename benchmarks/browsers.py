"""Times Pillion, with DevTools and without, and Playwright MCP on the same pages. See docs/performance.md."""

import argparse
import itertools
import os
import shutil
import sys
from functools import partial

from benchmarks.scenes import long_body
from benchmarks.servers import Server
from benchmarks.works import TEXT, medians
from tests.apps.web.site import Page, browsing, serving
from tests.support.desktop import eventually, new_desktop

_WORKS = {
    "read": "Read",
    "click": "Click by name",
    "fill": "Fill 200 characters",
    "find": "Find the last button",
}


class Pillion:
    def __init__(self, desktop, page, devtools):
        self.page = page
        self.server = Server(desktop, [sys.executable, "-m", "pillion", "mcp"], {"PILLION_DEVTOOLS": devtools})

    def _call(self, tool, **arguments):
        return self.server.call(tool, window_id=self.page.window, screenshot=False, **arguments)

    def load(self, path):
        self.page.go(path)

    def read(self):
        return self._call("get_app_state")

    def click(self, name):
        return self._call("click", name=name, role="button")

    def fill(self, name, text):
        return self._call("set_value", name=name, value=text)

    def find(self, text):
        return self._call("get_app_state", query=text)


class Playwright:
    """It starts a Chromium of its own, at its own defaults, which has accessibility off."""

    def __init__(self, desktop, page, script):
        flags = ["--isolated", "--executable-path", shutil.which("chromium"), "--viewport-size", "900x600"]
        flags += ["--proxy-server", page.address, "--proxy-bypass", "127.0.0.1"]
        flags += ["--no-sandbox"] if os.getuid() == 0 else []
        self.page, self.server = page, Server(desktop, ["node", script, *flags], {"ACCESSIBILITY_ENABLED": "0"})

    def load(self, path):
        with self.page.loading():
            self.server.call("browser_navigate", url=self.page.address + path)

    def read(self):
        return self.server.call("browser_snapshot")

    def click(self, name):
        return self.server.call("browser_click", target=f'role=button[name="{name}"s]')

    def fill(self, name, text):
        return self.server.call("browser_type", target=f'role=textbox[name="{name}"s]', text=text)

    def find(self, text):
        return self.server.call("browser_find", text=text)


def timed(agent, work, button, last, texts):
    """Does the work once, and checks it by the reply or by the page's own state."""
    if work == "read":
        assert 'button "Button 3"' in (reply := agent.read()).text, reply.text
    elif work == "find":
        assert f'button "{last}"' in (reply := agent.find(last)).text, reply.text
    elif work == "click":
        reply = agent.click(button)
        assert agent.page.evaluate("clicks.splice(0)") == [button], reply.text
    else:
        reply = agent.fill("Message", text := next(texts))
        assert agent.page.evaluate("message.value") == text, reply.text
    return reply.ms


def measure(agents, nodes, works, runs):
    body, last = long_body(nodes)
    for page in {agent.page for agent in agents}:
        page.written[f"/{nodes}.html"] = f"""<!doctype html><title>Long</title><input id=message aria-label=Message>
            <script>clicks = []</script><main onclick="clicks.push(event.target.textContent);
                const note = event.target.nextElementSibling;
                note.textContent = note.textContent == 'note' ? 'done' : 'note'">{body}</main>"""
    for agent in agents[1:]:
        agent.load(f"/{nodes}.html")
    for agent in agents:
        eventually(lambda agent=agent: '"Button 3"' in agent.read().text, 120, "the page's tree")
    texts = (f"{number:04}{TEXT[:196]}" for number in itertools.count())
    for work in works:
        steps = [partial(timed, agent, work, f"Button {at}", last, texts) for at, agent in enumerate(agents)]
        on, off, peer = medians(runs, steps)
        figures = f"{on:,.0f} ms | {off:,.0f} ms | {peer:,.0f} ms | {peer / on:.1f}× | {peer / off:.1f}×"
        print(f"| {_WORKS[work]}, {nodes:,} nodes | {figures} |", flush=True)


def main():
    parser = argparse.ArgumentParser("scripts/benchmark-browsers")
    parser.add_argument("--runs", type=int, default=15, help="how many runs a median is of")
    parser.add_argument("--nodes", type=int, nargs="+", default=[300, 20_000], help="the sizes of the pages")
    parser.add_argument("--works", nargs="+", choices=_WORKS, default=list(_WORKS))
    parser.add_argument("--peer", required=True, help="Playwright MCP's cli.js")
    options = parser.parse_args()
    with new_desktop() as desktop, browsing(desktop, "DevTools") as ours, serving(Page()) as theirs:
        agents = [Pillion(desktop, ours, "attach"), Pillion(desktop, ours, "off")]
        agents.append(Playwright(desktop, theirs, options.peer))
        print("| Work | With DevTools | Without | Playwright MCP | Ratio with | Without |\n|---|--:|--:|--:|--:|--:|")
        try:
            for nodes in options.nodes:
                measure(agents, nodes, options.works, options.runs)
        finally:
            for agent in agents:
                agent.server.close()


if __name__ == "__main__":
    main()
