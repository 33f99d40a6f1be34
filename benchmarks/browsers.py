"""Times Pillion, with DevTools and without, beside Playwright MCP and agent-browser. See docs/performance.md."""

import argparse
import itertools
import os
import re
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

    def fill_form(self, fields):
        return self._call("fill_form", fields=fields)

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


class AgentBrowser:
    """It starts a Chromium of its own too. It aims by the references of a snapshot, and has no search."""

    def __init__(self, desktop, page, binary):
        flags = "--no-sandbox" if os.getuid() == 0 else ""
        settings = {"EXECUTABLE_PATH": shutil.which("chromium"), "HEADED": "1", "ARGS": flags}
        settings |= {"PROXY": page.address, "PROXY_BYPASS": "127.0.0.1"}
        env = {f"AGENT_BROWSER_{name}": value for name, value in settings.items() if value}
        self.page, self.server = page, Server(desktop, [binary, "mcp"], env | {"ACCESSIBILITY_ENABLED": "0"})
        self._snapshot = ""

    def load(self, path):
        with self.page.loading():
            self.server.call("agent_browser_open", url=self.page.address + path)

    def read(self):
        reply = self.server.call("agent_browser_snapshot", interactive=False)
        self._snapshot = reply.text
        return reply

    def _reference(self, role, name):
        return "@" + re.search(rf'{role} "{name}" \[.*?ref=(\w+)', self._snapshot)[1]

    def click(self, name):
        return self.server.call("agent_browser_click", selector=self._reference("button", name))

    def fill(self, name, text):
        return self.server.call("agent_browser_fill", selector=self._reference("textbox", name), text=text)

    def find(self, text):
        return self.read()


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
        times = medians(runs, steps)
        figures = [f"{ms:,.0f} ms" for ms in times] + [f"{ms / times[0]:.1f}×" for ms in times[2:]]
        print(f"| {_WORKS[work]}, {nodes:,} nodes | {' | '.join(figures)} |", flush=True)


def fill_form(agents, runs):
    fields = "".join(f"<p><label>Field {number} <input></label>" for number in range(10))
    agents[0].page.show(f"<title>Form</title><form>{fields}</form>")
    eventually(lambda: all('"Field 9"' in agent.read().text for agent in agents), 20, "the form")
    rounds = itertools.count()

    def timed_form(agent):
        values = [f"Value {next(rounds)}" for _ in range(10)]
        reply = agent.fill_form([f"Field {number}={value}" for number, value in enumerate(values)])
        assert agent.page.evaluate("[...document.forms[0]].map((field) => field.value)") == values, reply.text
        assert reply.text.startswith("confirmed"), reply.text
        return reply.ms

    on, off = medians(runs, [partial(timed_form, agent) for agent in agents])
    print(f"| Fill a form of ten fields | {on:,.0f} ms | {off:,.0f} ms | | | | |")


def main():
    parser = argparse.ArgumentParser("scripts/benchmark-browsers")
    parser.add_argument("--runs", type=int, default=15, help="how many runs a median is of")
    parser.add_argument("--nodes", type=int, nargs="+", default=[300, 20_000], help="the sizes of the pages")
    parser.add_argument("--works", nargs="+", choices=_WORKS, default=list(_WORKS))
    parser.add_argument("--peer", required=True, help="Playwright MCP's cli.js")
    parser.add_argument("--agent-browser", required=True, help="its native binary")
    options = parser.parse_args()
    with (
        new_desktop() as desktop,
        browsing(desktop, "DevTools") as ours,
        serving(Page()) as first,
        serving(Page()) as second,
    ):
        agents = [Pillion(desktop, ours, "attach"), Pillion(desktop, ours, "off")]
        agents += [Playwright(desktop, first, options.peer), AgentBrowser(desktop, second, options.agent_browser)]
        print("| Work | With DevTools | Without | Playwright MCP | agent-browser | Against the first | The second |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        try:
            for nodes in options.nodes:
                measure(agents, nodes, options.works, options.runs)
            fill_form(agents[:2], options.runs)
        finally:
            agents[-1].server.call("agent_browser_close")
            for agent in agents:
                agent.server.close()


if __name__ == "__main__":
    main()
