"""The policy against real apps, judged by what the apps saw."""

import asyncio
import io
import json
import re
import subprocess

import mcp_types as types
import psutil
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

import pillion
from pillion.frontends.config import config_path
from pillion.input.geometry import Rect
from pillion.policy import approvals
from pillion.runtime.records.audit import log_path
from tests.support.desktop import eventually
from tests.support.mcp import PILLION, Agent, mcp_agent
from tests.support.person import CLIPBOARD, Person

GREEN, RED = (0, 255, 0), (255, 0, 0)


def manifest(folder, tools, more="", times="expires_after: 1h"):
    path = folder / "manifest.yaml"
    apps = "  apps: [{bundle_id: mail, windows: all}]"
    path.write_text(f"version: 3\n{times}\nallow: {{tools: [{tools}]}}\nresources:\n{apps}\n  {more}\n")
    return {"permission_mode": "bounded", "capability_manifest": path, "approve_capability_manifest": True}


def colours(result):
    image = Image.open(io.BytesIO(result.screenshot.data)).convert("RGB")
    return {colour for count, colour in image.getcolors(1 << 24) if count > 500}


async def refusal(call):
    with pytest.raises(pillion.Refused) as caught:
        await call
    assert caught.value.code == "policy_denied", caught.value
    return caught.value.message


async def test_a_window_outside_the_manifest_leaks_nothing_and_takes_nothing(apps, open_mail, tmp_path):
    _, mail = open_mail()
    window, bank = open_mail("bank", "#ff0000")
    tools = "list_windows, list_apps, get_desktop_state, get_window_state, screenshot, click, js, launch_app"
    async with pillion.AsyncDriver(environ=apps.environ) as free:
        await free.get_app_state(app="mail")
        assert RED in colours(await free.get_screenshot())
    async with pillion.AsyncDriver(
        environ=apps.environ, **manifest(tmp_path, tools, "desktop: {display: true}")
    ) as driver:
        state = await driver.get_desktop_state()
        assert GREEN in colours(state)
        assert RED not in colours(state) | colours(await driver.get_screenshot(x=400, y=200, width=500, height=400))
        said = [
            state.model_dump_json(exclude={"screenshot"}),
            (await driver.list_apps()).model_dump_json(),
            (await driver.js("JSON.stringify(await sky.list_windows())")).text,
        ]
        assert all("Private to mail" in text and "bank" not in text and "Mousepad" not in text for text in said)
        for call in (
            driver.get_app_state(app="bank"),
            driver.get_screenshot(window_id=window),
            driver.click(window_id=window, name="Send"),
            driver.type_text("x", app="mail"),
            driver.click(app="mail", name="Send", foreground=True),
            driver.launch_app("mousepad"),
        ):
            assert "Private" not in await refusal(call)
        script = "try { await sky.click({app: 'bank', name: 'Send'}) } catch (error) { nodeRepl.write(error.code) }"
        assert "policy_denied" in (await driver.js(script)).text
        await driver.click(app="mail", name="Preview")
    assert (mail(), bank()) == (["Preview"], [])
    async with pillion.AsyncDriver(environ=apps.environ, **manifest(tmp_path, tools)) as driver:
        assert "pictures of the display" in await refusal(driver.get_screenshot())


async def test_mcp_lists_the_manifests_tools_and_a_manifest_lapses(apps, tmp_path):
    path = manifest(tmp_path, "list_windows")["capability_manifest"]
    flags = ["--permission-mode", "Bounded", "--capability-manifest", str(path), "--approve-capability-manifest"]
    async with mcp_agent(apps.environ, *flags) as agent:
        assert [tool.name for tool in (await agent.client.list_tools()).tools] == ["list_windows"]
        assert (await agent("list_windows")).text.startswith("ok: 0 windows")
        assert (await agent("js", code="1")).text.startswith("refused policy_denied: the manifest")
    for times, cause in {"expires_after: 0.05s": "expired", "idle_timeout: 0.05s": "idle"}.items():
        async with pillion.AsyncDriver(environ=apps.environ, **manifest(tmp_path, "list_windows", "", times)) as driver:
            await asyncio.sleep(0.06)
            assert cause in await refusal(driver.list_windows())
            assert cause in await refusal(driver.list_windows())


async def test_a_password_manager_and_the_clients_own_window_are_out_of_reach(apps, open_mail):
    _, vault = open_mail("keepassxc", "#ff0000")
    with Person(apps, area=Rect(0, 0, 200, 200)) as client:
        async with pillion.AsyncDriver(environ=apps.environ) as driver:
            assert (await driver.list_windows()).windows == []
            assert RED not in colours(await driver.get_screenshot())
            assert "password manager" in await refusal(driver.click(app="keepassxc", name="Preview"))
        assert vault() == []
        async with pillion.AsyncDriver(environ=apps.environ, worker=True, dangerously_bypass_approvals=True) as driver:
            assert "the program that runs it" in await refusal(driver.type_text("yes\n", window_id=client.window))
            await driver.click(app="keepassxc", name="Preview")
        assert vault() == ["Preview"]
        client.assert_undisturbed()


async def test_the_clipboard_has_no_side_door(apps, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("mine")
    apps.open("mousepad", file, title="notes.txt")
    config_path().parent.mkdir()
    (config_path().parent / "policy.yaml").write_text("deny: {tools: [clipboard_read]}")
    with Person(apps):
        async with pillion.AsyncDriver(environ=apps.environ) as driver:
            for call in (
                driver.clipboard_read(),
                driver.press_key("ctrl+v", app="mousepad"),
                driver.hotkey(["shift", "Insert"], app="mousepad"),
                driver.click(app="mousepad", role="text_area", mouse_button="middle"),
                driver.invoke_menu(["Edit", "Paste"], app="mousepad"),
            ):
                assert "does not allow clipboard_read" in await refusal(call)
            await driver.click(app="mousepad", name="Edit", role="menu")
            assert "does not allow clipboard_read" in await refusal(driver.press_key("p", app="mousepad"))
            await driver.press_key("Escape", app="mousepad")
            await driver.paste("all ", app="mousepad")
            await driver.invoke_menu(["File", "Save"], app="mousepad")
            eventually(lambda: file.read_text() == "all mine")
        (config_path().parent / "policy.yaml").unlink()
        async with pillion.AsyncDriver(environ=apps.environ) as driver:
            await driver.press_key("ctrl+v", app="mousepad")
            await driver.invoke_menu(["File", "Save"], app="mousepad")
            eventually(lambda: CLIPBOARD in file.read_text())


async def test_bounded_mode_borrows_no_focus_for_a_chord(apps, tmp_path):
    apps.open("gnome-text-editor", "--standalone")
    settings = manifest(tmp_path, "press_key")
    settings["capability_manifest"].write_text(
        "allow: {tools: [press_key]}\nresources: {apps: [{executable: /usr/bin/gnome-text-editor, windows: all}]}"
    )
    async with pillion.AsyncDriver(environ=apps.environ, **settings) as driver:
        assert "borrows no focus" in await refusal(driver.press_key("ctrl+alt+t", app="gnome-text-editor"))
        assert (await driver.press_key("a", app="gnome-text-editor")).route == "borrowed"


async def test_launch_opens_documents_in_scope_and_nothing_else(apps, tmp_path):
    (inside := tmp_path / "in").mkdir()
    for file in (inside / "a b.txt", inside / "run.desktop", tmp_path / "outside.txt"):
        file.write_text("text")
    (inside / "link.txt").symlink_to(tmp_path / "outside.txt")
    settings = manifest(tmp_path, "")
    settings["capability_manifest"].write_text(
        f"allow: {{tools: [launch_app]}}\nresources:\n  files: {{read: [{{dir: {inside}}}]}}\n"
        "  apps: [{executable: /usr/bin/mousepad, windows: all, launch: true}]"
    )
    async with pillion.AsyncDriver(environ=apps.environ, **settings) as driver:
        for document in (inside / "link.txt", inside / "run.desktop", f"{inside.as_uri()}/../outside.txt", "trash:/"):
            await refusal(driver.launch("mousepad", document))
        assert apps.display.stacking() == []
        assert "a b.txt" in (await driver.launch_app("mousepad", open=[(inside / "a b.txt").as_uri()])).window.title


async def test_a_file_is_saved_only_where_the_manifest_allows_writing(apps, tmp_path):
    for name in ("in", "out"):
        (tmp_path / name).mkdir()
    (original := tmp_path / "in/a.txt").write_text("text")
    (other := tmp_path / "in/b.txt").write_text("other")
    _, window = apps.open("mousepad", original, title="a.txt")
    settings = manifest(tmp_path, "")
    settings["capability_manifest"].write_text(
        "allow: {tools: [invoke_menu, choose_file]}\nresources:\n"
        f"  files: {{read: [{{dir: {tmp_path}/in}}], write: [{{dir: {tmp_path}/out}}]}}\n"
        "  apps: [{executable: /usr/bin/mousepad, windows: all}]"
    )
    async with pillion.AsyncDriver(environ=apps.environ, **settings) as driver:
        await driver.invoke_menu(window_id=window, path=["File", "Save As"])
        for path in (tmp_path / "in/new.txt", other):
            assert "saving that file" in await refusal(driver.choose_file(window_id=window, paths=[str(path)]))
        await driver.choose_file(window_id=window, paths=[str(tmp_path / "out/new.txt")])
    assert sorted(path.read_text() for path in tmp_path.rglob("*.txt")) == ["other", "text", "text"]
    assert (tmp_path / "out/new.txt").exists()


@pytest.mark.parametrize("worker", [False, True])
async def test_the_person_is_asked_before_a_new_app_and_a_risky_press(apps, open_mail, worker):
    _, mail = open_mail()
    asked, answers = [], iter(["deny", "session", "deny", "deny", "deny", "once", "deny", "deny"])

    def approve(request):
        asked.append((request.kind, request.control))
        return next(answers)

    settings = {"approve": "apps, Risky", "foreground": "ask", "on_approval": approve, "worker": worker}
    async with pillion.AsyncDriver(environ=apps.environ, **settings) as driver:
        assert GREEN not in colours(await driver.get_screenshot())
        assert "declined" in await refusal(driver.get_app_state(app="mail"))
        await driver.click(app="mail", name="Preview")
        await refusal(driver.click(app="mail", name="Send"))
        await refusal(driver.type_text("x" * 300 + "\n", app="mail", name="To"))
        height = (await driver.get_app_state(app="mail")).screenshot.height
        await refusal(driver.click(app="mail", x=100, y=height - 55))
        assert mail() == ["Preview"]
        await driver.press_key("Return", app="mail", name="To")
        await refusal(driver.click(app="mail", name="Send"))
        await refusal(driver.click(app="mail", name="Preview", foreground=True))
    assert mail() == ["Preview", "Send"]
    assert asked == [("app", "")] * 2 + [("press", "Send")] * 5 + [("foreground", "")]
    assert approvals.granted() == {}


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_mcp_asks_by_elicitation_and_a_script_goes_on_where_it_was(apps, open_mail, mode):
    _, mail = open_mail()
    asked = []
    answers = iter([("accept", {"scope": "always"}), ("accept", {}), ("decline", None), ("cancel", None)])

    async def elicit(_, params):
        asked.append(params.message)
        action, content = next(answers)
        return types.ElicitResult(action=action, content=content)

    arguments = [*PILLION[1:], "mcp", "--approve", "apps", "--approve", "risky"]
    server = StdioServerParameters(command=PILLION[0], args=arguments, env=apps.environ)
    async with Client(server, mode=mode, elicitation_callback=elicit) as client:
        assert (client.protocol_version >= "2026") == (mode == "auto")
        agent = Agent(client)
        script = "for (const name of ['Preview', 'Send']) await sky.click({app: 'mail', name})"
        assert not (await agent("js", code=script)).is_error
        assert "declined" in (await agent("click", app="mail", name="Send")).text
        assert "pillion approvals grant" in (await agent("click", app="mail", name="Send")).text
    assert mail() == ["Preview", "Send"]
    policy = re.search(r"policy = (\w+)", apps.run(*PILLION, "status", "--approve", "risky,apps"))[1]
    assert [policy in message for message in asked] == [True] * 4
    assert apps.run(*PILLION, "approvals") == "always app:mail\n"
    apps.run(*PILLION, "approvals", "revoke", "--all")


async def test_without_a_way_to_ask_the_refusal_names_the_command_that_works(apps, open_mail):
    _, mail = open_mail()
    async with mcp_agent(apps.environ | {"PILLION_APPROVE": "risky"}) as agent:
        refused = await agent("click", app="mail", name="Send")
        assert refused.text.startswith("refused policy_denied: ")
        apps.run(*PILLION, *re.search("pillion (approvals grant .*)", refused.text)[1].split())
        assert [(await agent("click", app="mail", name="Send")).is_error for _ in range(2)] == [False, True]
    assert mail() == ["Send"]


async def test_the_audit_log_has_each_call_and_nothing_that_was_typed_or_shown(apps, open_mail):
    window, _ = open_mail()
    async with pillion.AsyncDriver(environ=apps.environ, foreground="never") as driver:
        await driver.js("await sky.set_value({app: 'mail', name: 'To', value: 'hunter2'})")
        await refusal(driver.type_text("hunter2", app="mail", foreground=True))
        with pytest.raises(pillion.Refused):
            await driver.call("hunter2")
    text = log_path().read_text()
    assert not any(secret in text for secret in ("hunter2", "Private", '"To"'))
    entries = [json.loads(line) for line in text.splitlines()]
    assert [[entry[key] for key in ("tool", "window_id", "decision", "route", "outcome")] for entry in entries] == [
        ["set_value", window, "allowed", "accessibility", "confirmed"],
        ["js", None, "allowed", None, "ok"],
        ["type_text", None, "denied", None, "refused"],
        [None, None, None, None, "refused"],
    ]
    status = subprocess.run([*PILLION, "status", "--foreground", "never"], capture_output=True, text=True).stdout
    assert f"policy = {entries[0]['policy']}" in status


async def test_a_runaway_loop_is_stopped_and_an_idle_session_is_cleared(apps, open_mail):
    _, mail = open_mail()

    def engines():
        return [child for child in psutil.Process().children() if "pillion.runtime.repl.engine" in child.cmdline()]

    async with pillion.AsyncDriver(environ=apps.environ, max_steps=4, session_idle=1) as driver:
        old = (await driver.get_app_state(app="mail")).elements[-1].index
        with pytest.raises(pillion.Failed, match="step limit"):
            await driver.js(
                "var kept = 1; for (let n = 0; ; n++) await sky.set_value({app: 'mail', name: 'To', value: n})"
            )
        assert [line for line in mail() if line] == ["0", "1", "2"]
        assert len(engines()) == 1
        await asyncio.to_thread(eventually, lambda: not engines())
        assert (await driver.js("typeof kept")).value == "undefined"
        assert min(element.index for element in (await driver.get_app_state(app="mail")).elements) > old
    assert engines() == []
