"""The REPL as a language: none of this needs a desktop."""

import asyncio

import psutil
import pytest

from pillion.runtime.runtime import Runtime
from pillion.settings import Settings


@pytest.fixture
async def connection():
    async with Runtime(Settings()) as runtime:
        connection = runtime.connect()
        yield connection
        await connection.close()


@pytest.fixture
def js(connection):
    async def run(code, **more):
        return (await connection.call("js", {"code": code, **more})).text

    return run


def engines():
    return [child for child in psutil.Process().children() if "pillion.runtime.repl.engine" in child.cmdline()]


async def test_the_last_expression_comes_back(js):
    for code, value in {
        "1 + 1": "2",
        "const a = await Promise.resolve(20)\na + 1 // done": "21",
        "let s = 0; for (const n of [1, 2, 3]) s += n; s;": "6",
        "({é: '東京🙂', n: [1n, new Map([[1, 2]])]})": '{"é":"東京🙂","n":["1",[[1,2]]]}',
        "if (a > 5) { 'big' } else { 'small' }": "big",
        "try { null.x } catch (e) { e.name }": "TypeError",
        "early(); function early() { return 'hoisted' }": "hoisted",
        "var o = {}; o.self = o; o": '{"self":"[circular]"}',
        "'import(\"x\") and let y'": 'import("x") and let y',
        "await new Promise(r => setTimeout(r, 5, 'late'))": "late",
        "return 7": "7",
        "\ufeff1;\r\n2\r\n": "2",
        "'\\ud800'": "\ufffd",
        "console.log('a', 1, {b: 2}); nodeRepl.write('c'); null": 'a 1 {"b":2}\nc\nnull',
        "clearTimeout(setTimeout(() => console.log('no'), 0)); await new Promise(r => setTimeout(r, 9))": "no output",
        "": "no output",
        "```js\n1 + 2\n```\n": "3",
        "const Map = 1, Error = 2, Promise = 3; console.log([Map]); await sky.click({}).catch(() => Error)": "[1]\n2",
    }.items():
        assert await js(code) == f"ok: {value}", code


async def test_names_persist_and_can_be_declared_again(js):
    await js("const a = 1, {b, c: [d, ...e], f = 6} = {b: 2, c: [3, 4]}; let g = 7; for (var h of [8]) { var i = 9 }")
    await js("function one() { return 1 }\nasync function two() { return one() + 1 }\nclass K { k = 5 }")
    assert await js("[a, b, d, e, f, g, h, i, await two(), new K().k, one.name]") == 'ok: [1,2,3,[4],6,7,8,9,2,5,"one"]'
    assert await js("const a = 10; let g; var b; function one() { return a }; [g, b, await two()]") == "ok: [null,2,11]"
    assert (
        await js("{ let inner = 1 }; (() => { var own = 1 })(); typeof inner + typeof own") == "ok: " + "undefined" * 2
    )


@pytest.mark.parametrize("length", [5, 500, 5000])
@pytest.mark.parametrize("ending", ["…", "!", "🙂"])
async def test_a_long_concatenated_string_comes_back_and_the_variables_remain(js, length, ending):
    assert await js(f'var text = "a".repeat({length}) + "{ending}"; text') == f"ok: {'a' * length}{ending}"
    assert await js("console.log(text)") == f"ok: {'a' * length}{ending}"


async def test_an_error_gives_its_line_and_keeps_what_came_before(js):
    await js("function boom() {\n\n\n\n\n\nthrow new RangeError('no') }")
    text = await js("let kept = 1\nconsole.log('so far')\nawait 0\nboom()\nkept = 2")
    assert text == "failed script_error: line 4: RangeError: no\nno action was taken\noutput:\nso far"
    assert await js("kept") == "ok: 1"
    assert (await js("kept = 3\nlet = = 1")).startswith("refused script_error: line 2: SyntaxError")
    assert await js("kept") == "ok: 1"
    assert "line 2: Error: later" in await js(
        "\nsetTimeout(() => { throw Error('later') })\nawait new Promise(() => {})"
    )
    assert "line 2: SyntaxError: a script has no import statements; write" in await js("\nimport fs from 'node:fs'")
    assert "nothing can settle" in await js("await new Promise(() => {})")
    assert "1 timers had not fired" in await js("setTimeout(() => {}, 60000); 1")


async def test_refusals_throw_with_their_code(js):
    assert await js("await sky.click({ap: 'x'}).catch(e => e.code)") == "ok: invalid_argument"
    text = await js("\nawait sky.clik({})")
    assert text.startswith("failed invalid_argument: line 2: there is no tool 'clik'; did you mean click?")
    assert "can't call js" in await js("await sky.js({code: '1'})")
    assert "takes one object" in await js("await sky.click('Files')")
    assert "not awaited threw" in await js("sky.click({}); 1")
    pause = "await new Promise(done => setTimeout(done, 100))"
    assert (await js(f"sky.click({{}}); {pause}")).count("not awaited threw") == 1
    assert await js(f"var late = sky.click({{}}); {pause}; try {{ await late }} catch {{}}; 1") == "ok: 1"


@pytest.mark.parametrize(
    ("code", "timeout_ms", "said", "keeps"),
    [
        ("for (;;) {}", 100, "failed timeout", True),
        ("await 1; for (;;) try { for (;;) {} } catch {}", 100, "failed timeout", True),
        ("await new Promise(r => setTimeout(r, 60000))", 100, "failed timeout", True),
        ("for (;;) await 1", 100, "failed timeout", False),
        ("const all = []; for (;;) all.push(new Uint8Array(1e7))", 20_000, "failed too_large", False),
        ("const all = []; for (;;) all.push({n: [all.length]})", 20_000, "failed too_large", False),
        ("for (;;) console.log('x'.repeat(1000))", 20_000, "failed too_large", True),
        ("for (;;) setTimeout(() => {}, 1000)", 20_000, "failed too_large", True),
        ("(function f() { f() })()", 20_000, "call stack", True),
        ("'é'.repeat(50000)", 20_000, "characters were left out", True),
        ("'a\\n'.repeat(1000)", 20_000, "characters were left out", True),
    ],
)
async def test_a_limit_gives_a_clear_error_and_the_next_call_works(js, code, timeout_ms, said, keeps):
    await js("var kept = 1")
    text = await js(code, timeout_ms=timeout_ms)
    assert said in text
    assert len(text.encode()) <= 8000
    assert text.count("\n") < 250
    assert ("variables are gone" not in text) == keeps
    assert await js("typeof kept") == ("ok: number" if keeps else "ok: undefined")


async def test_there_is_no_file_network_or_process_access(js, tmp_path):
    (file := tmp_path / "own.txt").write_text("private")
    read = "await (await import('node:fs/promises')).readFile"
    assert (await js(f"{read}('{file}', 'utf8')")).startswith("failed not_found")
    assert (await js(f"{read}('/screenshots/..{file}')")).startswith("failed not_found")
    assert "there is no module node:child_process" in await js("await import('node:child_process')")
    assert (await js("await eval(`import('os')`)")).startswith("failed script_error")
    assert await js("[typeof fetch, typeof process, typeof require, typeof std, typeof os]".replace("]", "] + ''")) == (
        "ok: " + ",".join(["undefined"] * 5)
    )
    assert "PNG or JPEG" in await js("await nodeRepl.emitImage({bytes: [1, 2], mimeType: 'image/png'})")


async def test_each_session_has_its_own_repl_which_ends_with_it(connection, js):
    await js("var who = 'default'")
    await connection.call("start_session", {"name": "other"})
    assert await js("typeof who") == "ok: undefined"
    assert len(engines()) == 2
    await connection.call("end_session", {})
    assert await js("who") == "ok: default"
    await connection.close()
    assert engines() == []


@pytest.mark.parametrize("code", ["for (;;) {}", "await new Promise(r => setTimeout(r, 60000))"])
@pytest.mark.parametrize("how", ["reset", "cancel"])
async def test_a_running_script_can_be_stopped(connection, js, code, how):
    await js("var kept = 1")
    running = asyncio.create_task(js(code, timeout_ms=600_000))
    assert "still running" in await asyncio.create_task(js("1", timeout_ms=50))
    if how == "reset":
        await connection.call("js_reset", {})
        assert "was stopped" in await running
        assert await js("typeof kept") == "ok: undefined"
    else:
        running.cancel()
        await asyncio.wait([running])
        # A busy engine can only be killed.
        lost = "\nnote: before this script, the REPL was restarted, so its variables are gone"
        assert await js("typeof kept") == ("ok: undefined" + lost if code.startswith("for") else "ok: number")
