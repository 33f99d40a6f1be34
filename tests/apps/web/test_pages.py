"""In Chromium and Firefox, results are true and input reaches its element, as the page's own DOM shows."""

import contextlib
import re

import pytest

import pillion
from tests.support.desktop import eventually
from tests.support.marks import slow

WORDS = """<title>Notifications (1) - do not reply</title>
<p>The invoice is <b>not</b> overdue.</p><div>Unread: <span>1</span></div><div>do</div>
<p>Payment was <a href=#why>de<i>clined</i></a> today.</p>
<div style="display:flex;gap:9px"><span>Total</span><span>12</span></div>
<button aria-label=Search>Go</button><p>Due: <input value=today></p>
<svg height=30><text y=20>North</text><text x=90 y=20>South</text></svg>
<ul id=list><li>one<li>two<li>three</ul><button onclick="list.append(list.firstElementChild)">Rotate</button>
<p style="margin-top:3000px">Far <em>down</em> the page"""
LOGGED = "<script>log = []; onclick = (event) => log.push(event.target.id)</script>"
CHROMIUM_FIRST = pytest.mark.parametrize("column", ["Chromium", *slow("Firefox")])
FIREFOX_FIRST = pytest.mark.parametrize("column", ["Firefox", *slow("Chromium")])
"""To keep the default run short, some tests take their second browser only with `--slow`."""


def names(result):
    return [element.name for element in result.elements]


def test_every_word_is_read_and_found_in_its_sentence(browser):
    browser.page.show(WORDS)
    read = names(browser.read())
    sentences = ["The invoice is not overdue.", "Unread: 1", "do", "Payment was declined today.", "Total", "12", "Go"]
    assert re.search(r"North\b.*\bSouth", " ".join(read))
    assert [name for name in read if name in sentences] == sentences
    for phrase in ("Payment was declined", "far down the", "Total 12", "Due:", "Due: today"):
        assert browser.verify_state(text=phrase, absent=True, timeout_ms=0).outcome == "unsatisfied"
        assert browser.get_app_state(query=phrase, screenshot=False).elements
    assert browser.verify_state(text="Payment was accepted", absent=True).outcome == "satisfied"
    moved = browser.click(name="Rotate")
    listed = [own.name for own in moved.elements if own.role == "list_item" and own.change != "removed"]
    assert (moved.outcome, listed) == ("changed", ["two", "three", "one"])


def test_a_pointer_goes_only_where_its_element_is_on_top(browser):
    read = browser.show(f"""{LOGGED}
        <button id=accept style="position:fixed;z-index:1;left:0;top:0;width:300px;height:100px">Accept all</button>
        <button id=details style="width:200px;height:60px">Details</button><br>
        <button id=half style="width:200px;height:50px">Half</button>
        <div id=row onclick=0 style="margin-top:30px;text-align:center">Order 7
        <button id=drop style="width:50%">Drop</button></div>
        <p id=sentence>Read <span id=these>the terms</span> before you go on, or write to us about them.""")
    assert 'button "Details" (covered)' in read.text
    for how in ({}, {"click_count": 2}, {"modifiers": ["ctrl"]}):
        with pytest.raises(pillion.Refused, match=r'obscured.*button "Accept all"'):
            browser.click(name="Details", **how)
    browser.click(name="Half", modifiers=["ctrl"])
    browser.click(name="the terms")
    assert browser.page.evaluate("log") == ["half", "these"]


@CHROMIUM_FIRST
def test_an_element_is_scrolled_clear_of_a_fixed_bar(browser):
    browser.show(f"""{LOGGED}<div id=bar style="position:fixed;inset:0 0 auto;height:90px;background:#eee">Bar</div>
        <div style="height:900px"></div><button id=wanted>Wanted</button><div style="height:3000px"></div>
        <script>scrollTo(0, 890)</script>""")
    browser.click(name="Wanted", modifiers=["ctrl"])
    assert browser.page.evaluate("log") == ["wanted"]


def test_no_key_is_sent_to_a_field_that_gives_the_focus_away(browser):
    browser.show("<input id=a aria-label=Slippery onfocus=b.focus()><input id=b aria-label=Other value=kept>")
    with pytest.raises(pillion.Failed, match=r"clicked, but .* did not take the focus"):
        browser.set_value(name="Slippery", value="x")
    assert (browser.value("#a"), browser.value("#b")) == ("", "kept")


@FIREFOX_FIRST
def test_keys_for_a_point_never_go_to_a_drop_down_that_was_open(browser):
    read = browser.show("""<input id=code aria-label=Code style="display:block">
        <select id=finish aria-label=Finish><option>Matt<option>Oak</select>""")
    [code] = (own.index for own in read.elements if own.name == "Code")
    place = re.search(r"at (\d+),(\d+) ", browser.get_app_state(element_index=code, screenshot=False).text)
    browser.click(name="Finish")
    with contextlib.suppress(pillion.Failed):
        browser.type_text(x=int(place[1]) + 120, y=int(place[2]) + 8, text="oak")
        assert browser.value("#code") == "oak"
    assert browser.value("#finish") == "Matt"


@CHROMIUM_FIRST
def test_a_menu_of_jquery_ui_runs_the_item_that_was_named(browser):
    browser.go("/jquery-ui.html")
    # Firefox takes only the real pointer, which goes back at once, so a key opens the submenu there.
    if browser.page.browser == "Chromium":
        browser.move_cursor(name="Move")
    else:
        browser.press_key(role="menu", key="End")
        browser.press_key(key="Right")
    assert browser.verify_state(name="Downward").outcome == "satisfied"
    browser.click(name="Downward")
    assert browser.page.evaluate("chosen.textContent") == "Chose Downward"
    assert "JavaScript" in names(browser.type_text(name="Language", text="jav"))


@CHROMIUM_FIRST
def test_what_changes_by_itself_is_no_effect(browser):
    browser.show("""<p>Time <span id=time></span></p><button>Nothing</button><p id=sum>0</p>
        <button onclick="sum.textContent++">Add</button>
        <script>(tick = () => (time.textContent = Math.round(performance.now() / 500)))();
        setInterval(tick, 500)</script>""")
    # The browser's own toolbar goes on changing for a moment after a load.
    eventually(lambda: browser.page.evaluate("+time.textContent") > 6)
    browser.get_app_state(screenshot=False)
    for name in ("Nothing", "Add", "Add", "Nothing"):
        result = browser.click(name=name)
        assert result.outcome == ("changed" if name == "Add" else "unconfirmed"), result.text


def test_fields_that_reformat_complete_or_only_open_something(browser):
    browser.show("""<input aria-label=Pick readonly onclick="document.title = 'picked'">
        <input id=card aria-label=Card
          oninput="value = value.replace(/\\D/g, '').replace(/(.{4})(?=.)/g, '$1 ')">
        <input id=zip aria-label=Zip maxlength=3>
        <input id=town aria-label=Town oninput="const n = value.length;
          if (event.data && 'Parisville'.startsWith(value)) { value = 'Parisville'; setSelectionRange(n, 99) }">
        <span class=trash onclick="document.title = 'icon'"
          style="display:inline-block;width:20px;height:20px"></span>""")
    card = browser.set_value(name="Card", value="11112222")
    assert (card.outcome, '"11112222" as "1111 2222"' in card.text) == ("confirmed", True)
    with pytest.raises(pillion.Failed, match=r'mismatch.*holds "123"'):
        browser.set_value(name="Zip", value="12345")
    browser.set_value(name="Town", value="Paris")
    assert (browser.value("#card"), browser.value("#town")) == ("1111 2222", "Paris")
    for name, title in {"Pick": "picked", ".trash": "icon"}.items():
        browser.click(name=name)
        assert browser.page.evaluate("document.title") == title


@CHROMIUM_FIRST
def test_what_the_page_undoes_is_not_confirmed(browser):
    browser.show("""<input id=key aria-label=Key oninput="setTimeout(() => (value = ''), 250)">
        <input id=star type=radio aria-label=Star checked onclick="setTimeout(() => (checked = false), 100)">
        <input type=radio aria-label=Kept checked>""")
    with pytest.raises(pillion.Failed, match=r'mismatch.*holds ""'):
        browser.type_text(name="Key", text="a")
    assert browser.click(name="Star").outcome == "changed"
    assert browser.click(name="Kept").outcome == "confirmed"


def test_dates_times_colours_and_sliders_are_set(browser):
    wanted = {"date": "2031-12-24", "time": "18:05", "datetime-local": "2031-02-03T00:07", "month": "2031-11"}
    wanted |= {"color": "#a1b2c3", "range": "77"}
    read = browser.show(
        "<input type=date aria-label=Due value=2020-02-03>"
        + "".join(f"<p><input id={kind} type={kind} aria-label={kind}>" for kind in wanted)
        + """<div id=drawn role=slider tabindex=0 aria-label=Drawn aria-valuenow=5 aria-valuemin=0 aria-valuemax=50
        onkeydown="ariaValueNow = +ariaValueNow + ({ArrowUp: 5, ArrowDown: -5}[event.key] || 0)">o</div>"""
    )
    assert 'text_field "Due" = "2020-02-03"' in read.text
    with pytest.raises(pillion.Refused, match="of the form 2031-12-24"):
        browser.set_value(name="Due", value="2031-02-30")
    for kind, value in wanted.items():
        browser.set_value(name=kind, value=value)
        eventually(lambda: browser.value(f"#{kind}") == value)  # noqa: B023
    assert browser.set_value(name="Drawn", value=35).outcome == "confirmed"
    assert browser.page.evaluate("drawn.ariaValueNow") == "35"


@CHROMIUM_FIRST
def test_rich_and_code_editors_are_read_and_set(browser):
    editors = ("Plain", "Quill", "ProseMirror", "CodeMirror")
    read = browser.go("/editors.html")
    assert {own.name: own.value for own in read.elements if own.name in editors} == dict.fromkeys(
        editors, "old draft\nsecond"
    )
    for name in editors:
        assert browser.set_value(name=name, value="one (two)\nthree").outcome == "confirmed"
    assert browser.page.evaluate("texts()") == dict.fromkeys(editors, "one (two)\nthree")
    browser.select_text(name="Quill", text="two")
    browser.click(name="bold")
    assert "(<strong>two</strong>)" in browser.page.evaluate("quill.root.innerHTML")
    [quill] = (own.index for own in read.elements if own.name == "Quill")
    assert re.search(r'format of "two": ".*bold', browser.get_app_state(element_index=quill, screenshot=False).text)


@pytest.mark.slow
def test_a_write_to_an_editor_that_publishes_no_text_is_no_mismatch(browser):
    browser.page.go("/monaco.html")
    assert browser.verify_state(role="text_area", timeout_ms=30_000).outcome == "satisfied"
    browser.set_value(role="text_area", value="alpha\nbeta")
    assert browser.page.evaluate("texts()") == {"Monaco": "alpha\nbeta"}


@CHROMIUM_FIRST
def test_an_entry_under_another_fields_open_list_is_obscured(browser):
    browser.go("/traps.html")
    browser.click(name="Tags")
    with pytest.raises(pillion.PillionError, match="obscured"):
        browser.click(name="Lisbon")
    assert browser.value("#tags") == ""
    browser.click(name="Urgent")
    assert browser.value("#tags") == "Urgent"


SLIDING = """
<title>Sliding</title>
<input id=note aria-label=Note style="position: absolute; top: 250px; transition: top .2s .3s">
<div role=group aria-label=Header style="position: absolute; top: 220px; width: 400px; height: 80px">Top</div>
"""


@CHROMIUM_FIRST
@pytest.mark.slow
def test_a_field_that_is_sliding_into_place_is_not_taken_to_be_covered(browser):
    browser.show(SLIDING)
    browser.page.evaluate("note.style.top = '340px'")
    assert browser.set_value(name="Note", value="Mend roof").outcome == "confirmed"
    assert browser.page.evaluate("note.value") == "Mend roof"


BLURRING = """
<title>Blurring</title>
<div id=size role=combobox aria-label=Size aria-expanded=false tabindex=0 style="width: 200px"
  onmousedown="event.preventDefault(); this.blur()" onkeydown="list.hidden = false">Small</div>
<ul id=list role=listbox hidden onclick="size.textContent = event.target.textContent; this.hidden = true">
  <li role=option>Small</li><li role=option>Large</li>
</ul>
<script>keys = []; onkeydown = (event) => event.key == "ArrowDown" && keys.push(event.target.id); size.focus()</script>
"""


@CHROMIUM_FIRST
def test_a_key_reaches_its_drop_down_after_a_click_has_taken_the_focus_away(browser):
    browser.show(BLURRING)
    browser.perform_secondary_action(name="Size", action="focus")
    assert browser.set_value(name="Size", value="Large").outcome == "confirmed"
    assert browser.page.evaluate("[size.textContent, keys]") == ["Large", ["size"]]


@CHROMIUM_FIRST
@pytest.mark.slow
def test_an_option_is_clicked_only_once_its_list_has_grown_to_its_size(browser):
    browser.go("/mui.html")
    for size in ("Large", "Small") * 3:
        assert browser.set_value(name="Size", value=size).outcome == "confirmed"
        assert browser.page.evaluate("form.size") == size


@CHROMIUM_FIRST
@pytest.mark.slow
def test_controlled_components_of_material_ui_take_their_values(browser):
    browser.go("/mui.html")
    for name, value in {"Name": "Zoë", "Code": "ab1", "Size": "Large", "Volume": "45", "City": "Paris"}.items():
        assert browser.set_value(name=name, value=value).outcome == "confirmed"
    form = browser.page.evaluate("form")
    assert [form[key] for key in ("name", "code", "size", "volume", "city")] == ["Zoë", "AB1", "Large", 45, "Paris"]


@pytest.mark.parametrize("column", ["Firefox"])
def test_the_browsers_suggestions_for_one_field_do_not_block_another(browser):
    browser.show("""<input id=code aria-label=Code><p><input aria-label=Town list=towns>
        <datalist id=towns><option>Aarau</datalist>""")
    browser.press_key(name="Town", key="Down")
    assert browser.verify_state(role="menu_item", name="Aarau").outcome == "satisfied"
    browser.set_value(name="Code", value="5000")
    assert browser.page.evaluate("[...document.querySelectorAll('input')].map((own) => own.value)") == ["5000", ""]


@FIREFOX_FIRST
def test_a_prompt_is_answered_at_once_and_judged_by_its_question(browser):
    browser.show("""<button onclick="answer = confirm('Delete all 214 messages?')">Tidy</button>""")
    browser.click(name="Tidy")
    assert browser.verify_state(name="Cancel", state="enabled").outcome == "satisfied"
    careful = pillion.Driver(environ=browser.desktop.environ, approve=["risky"])
    with careful, pytest.raises(pillion.Refused, match="policy_denied"):
        careful.click(window_id=browser.page.window, name="OK")
    browser.click(name="Cancel")
    assert browser.page.evaluate("answer") is False
    browser.click(name="Tidy")
    browser.click(name="OK")
    assert browser.page.evaluate("answer") is True


@FIREFOX_FIRST
def test_an_article_is_opened_and_read_in_one_call_each(browser):
    browser.show("Before")
    with browser.page.loading():
        opened = browser.navigate(url=f"{browser.page.address}/docs/howto/logging.html")
    assert (opened.outcome, "Logging HOWTO" in names(opened)) == ("confirmed", True)
    assert "controls as before" in opened.text
    read = browser.read_text(max_bytes=100_000)
    paragraphs = browser.page.evaluate("[...document.querySelectorAll('section > p')].map((own) => own.innerText)")
    assert len(read.value) > 40_000 and len(paragraphs) > 100
    assert [text for text in paragraphs if " ".join(text.split()) not in " ".join(read.value.split())] == []
    assert (browser.page.evaluate("scrollY"), read.next_offset) == (0, None)
    assert all(line.startswith("> ") for line in read.text.split("\n")[1:])
    assert "Before" in names(browser.navigate(url="back"))
    # Browsers refuse this port without connecting to it.
    assert "could not load" in browser.navigate(url="http://127.0.0.1:9/").text
    with pytest.raises(pillion.Refused, match="policy_denied"):
        browser.navigate(url="javascript:alert(1)")
    with browser.page.loading():
        browser.navigate(url=f"{browser.page.address}/start.html")


@CHROMIUM_FIRST
def test_a_link_is_followed_to_its_page_and_a_drag_along_its_path(browser):
    # Chromium drops input to a new page until it has painted some content, or for half a second.
    browser.page.written["/pad.html"] = """<title>Pad</title><body style="margin:0">
        <canvas aria-label=Pad width=300 height=200>
        </canvas>Draw here<script>seen = [];
        onmousemove = (event) => event.buttons && seen.push([event.y, event.shiftKey])</script>"""
    browser.show("<a href=/pad.html>Onward</a>")
    with browser.page.loading():
        [pad] = (
            own
            for own in browser.click(name="Onward").elements
            if own.name == "Pad" and own.role in ("canvas", "image")
        )
    place = re.search(r"at (\d+),(\d+) ", browser.get_app_state(element_index=pad.index, screenshot=False).text)
    x, y = map(int, place.groups())
    browser.drag(from_x=x + 20, from_y=y + 20, to_x=x + 200, to_y=y + 20, path=[[x + 100, y + 150]], modifiers="shift")
    seen = browser.page.evaluate("seen")
    assert abs(max(height for height, _ in seen) - 150) <= 2 and all(shift for _, shift in seen)


@FIREFOX_FIRST
def test_files_are_chosen_and_a_download_is_named(browser):
    paths = [browser.desktop.home / name for name in ("one.txt", "two.txt")]
    for path in paths:
        path.write_text(path.stem)
    browser.show("<input id=up type=file multiple aria-label=Upload><a download=got.txt href=/start.html>Get</a>")
    # Chromium's dialog depends on the desktop portal; see test_file_dialogs.py.
    for chosen in (paths[:1], paths if browser.page.browser == "Firefox" else paths[1:]):
        browser.choose_file(name="Upload", paths=list(map(str, chosen)))
        texts = "Promise.all([...up.files].map((file) => file.text()))"
        eventually(lambda: sorted(browser.page.evaluate(texts)) == [path.stem for path in chosen])  # noqa: B023
    assert 'downloaded "got.txt"' in browser.click(name="Get").text
    assert (browser.desktop.home / "Downloads/got.txt").exists()
    browser.press_key(key="Escape")


@CHROMIUM_FIRST
def test_a_part_of_a_name_presses_nothing_and_a_plain_cell_gets_no_delete(browser):
    browser.show(f"""{LOGGED}<button id=discard>Don't Save</button><button id=wipe>Delete all accounts</button>
        <div role=grid onkeydown="if (/Delete|Enter/.test(event.key)) log.push(event.key)">
        <div role=row><span role=gridcell tabindex=0>Hinge</span></div></div>""")
    for part, whole in {"Save": "Don't Save", "Delete": "Delete all accounts"}.items():
        with pytest.raises(pillion.Refused, match=rf'(?s)not_found.*\[\d+\] button "{whole}"'):
            browser.click(name=part)
    with pytest.raises(pillion.PillionError, match="editor"):
        browser.set_value(name="Hinge", value="Latch")
    assert not {"discard", "wipe", "Delete", "Enter"} & set(browser.page.evaluate("log"))


@pytest.mark.parametrize("column", ["Firefox"])
def test_a_paste_that_the_page_fetches_late_never_gets_the_persons_clipboard(browser):
    browser.show("""<input id=note aria-label=Note onkeydown="
        if (event.key == 'v') for (const end = Date.now() + 6000; Date.now() < end;);">""")
    with contextlib.suppress(pillion.Failed):
        browser.paste(name="Note", text="the agent's")
    assert eventually(lambda: browser.value("#note")) == "the agent's"


def test_what_lies_under_a_backdrop_of_plain_divs_is_covered_and_obscured(browser):
    read = browser.show(f"""{LOGGED}<button id=buy>Buy</button> <input id=note aria-label=Note>
        <div style="height:2000px"></div><button id=far>Far</button>
        <div style="position:fixed;inset:0;background:#0008"><div style="margin:200px;background:#fff">
        <button id=agree>Agree</button></div></div>""")
    assert 'button "Buy" (covered)' in read.text
    assert 'button "Agree" (covered)' not in read.text
    for tool, arguments in [
        ("click", {"name": "Buy"}),
        ("click", {"name": "Far"}),
        ("type_text", {"name": "Note", "text": "a"}),
    ]:
        with pytest.raises(pillion.Refused, match="obscured"):
            getattr(browser, tool)(**arguments)
    browser.click(name="Agree")
    assert (browser.page.evaluate("log"), browser.value("#note")) == (["agree"], "")


def test_inputs_that_a_page_hides_or_draws_itself_are_read_and_set(browser, date='text_field "Due" = "2029-03-04"'):
    read = browser.show("""<script>model = {}</script>
        <p><label onclick="event.preventDefault(); model.rush = rush.checked = true">
          <input id=rush type=checkbox style="position:absolute;width:0;height:0;margin:0"
            onclick="event.stopPropagation()">
          <span style="display:inline-block;width:16px;height:16px;border:1px solid"></span> <span>Rush</span></label>
        <div role=combobox aria-label=Crew aria-expanded=false tabindex=0>
          <div><label>Crew</label></div><ul><li>Masons <button aria-label=Remove>x</button><li>Roofers</ul></div>
        <div role=group aria-label=Due>
          <span role=spinbutton contenteditable aria-valuemin=1 aria-valuemax=31 aria-valuenow=4>04</span>.
          <span role=spinbutton contenteditable aria-valuemin=1 aria-valuemax=12 aria-valuenow=3>03</span>.
          <span role=spinbutton contenteditable aria-valuemin=1 aria-valuemax=9999 aria-valuenow=2029>2029</span>
        </div>""")
    assert 'checkbox "Rush"' in read.text
    assert 'combo_box "Crew" = "Masons, Roofers"' in read.text
    assert date in read.text
    browser.click(name="Rush")
    assert browser.page.evaluate("model") == {"rush": True}


@CHROMIUM_FIRST
def test_clipped_inputs_and_a_menu_are_reached_off_screen(browser):
    browser.show("""
        <button aria-haspopup=menu onclick="list.hidden = false">Actions</button>
        <div id=list role=menu hidden><div role=menuitem onclick="ran = true">Rename</div></div>
        <p><label for=level>Level</label><input id=level type=range style="display: block; margin-top: 1500px">
        <div style="position: relative">
          <input id=rush type=checkbox style="position: absolute; width: 1px; height: 1px; opacity: 0">
          <label for=rush>Rush</label>
        </div>
        <label style="display: block; margin-top: 1500px"><span style="display: inline-block; position: relative">
          <input id=night type=checkbox style="opacity: 0; width: 0; height: 0; margin: 0">
        </span> Night</label>
        <script>var ran = false</script>
    """)
    assert browser.set_value(name="Level", value="20").outcome == "confirmed"
    assert browser.click(name="Rush").outcome == "confirmed"
    assert browser.click(name="Night").outcome == "confirmed"
    browser.invoke_menu(path=["Actions", "Rename"])
    assert browser.page.evaluate("[level.value, rush.checked, night.checked, ran]") == ["20", True, True, True]


@CHROMIUM_FIRST
def test_a_click_on_the_windows_own_frame_leaves_the_person_their_keyboard(browser):
    browser.show("<input aria-label=Note>")
    [window] = [window for window in browser.driver.list_windows().windows if window.window_id == browser.page.window]
    browser.click(x=window.frame.width // 2, y=window.frame.height - 2)
    assert browser.set_value(name="Note", value="here").outcome == "confirmed"


@CHROMIUM_FIRST
def test_a_drop_down_that_a_script_has_set_is_read(browser):
    browser.show("<select aria-label=Size id=size><option>Small<option>Medium<option>Large</select>")
    for place, option in [(2, "Large"), (1, "Medium")]:
        browser.page.evaluate(f"size.selectedIndex = {place}")
        assert browser.verify_state(name="Size", value=option).outcome == "satisfied"


OFFERED = """<div style="position: relative; width: 200px"><input aria-label=Town style="width: 200px" oninput="
    offers.innerHTML = this.value == 'Bern' ? '<button style=width:200px;height:60px>Bern</button>' : ''">
    <div id=offers style="position: {}" onclick="clicks++; this.innerHTML = ''"></div></div>
    <p>Some more of the page</p><script>clicks = 0</script>"""


@FIREFOX_FIRST
@pytest.mark.parametrize(("position", "clicks", "outcome"), [("absolute", 1, "confirmed"), ("static", 0, "changed")])
def test_an_entry_with_no_role_is_chosen_only_if_it_lies_over_the_page(browser, position, clicks, outcome):
    browser.show(OFFERED.format(position))
    assert browser.set_value(name="Town", value="Bern").outcome == outcome
    assert browser.page.evaluate("clicks") == clicks


@FIREFOX_FIRST
def test_a_slider_with_no_role_is_not_clicked_as_a_drop_down_would_be(browser):
    browser.show("""<label>Volume</label><div style="width: 200px; padding: 12px 0" onclick="clicks++">
        <div class=track style="height: 4px; background: grey" onclick=""></div>
        <div class=thumb style="width: 12px; height: 12px; background: blue" onclick=""></div></div>
        <script>clicks = 0</script>""")
    with pytest.raises(pillion.Refused):
        browser.set_value(name="Volume", value="20")
    assert browser.page.evaluate("clicks") == 0


@CHROMIUM_FIRST
def test_text_in_a_grids_open_editor_is_not_confirmed_until_the_grid_has_it(browser):
    def stored():
        return browser.page.evaluate("grid.getRowNode('2').data.shelf")

    browser.go("/aggrid.html")
    browser.press_key(name="aisle 202", key="Return")
    written = browser.set_value(role="text_field", name="Input Editor", value="attic")
    assert (written.outcome, stored()) == ("changed", "aisle 202")
    browser.set_value(role="text_field", name="Input Editor", value="cellar", submit=True)
    assert stored() == "cellar"


@CHROMIUM_FIRST
def test_a_field_that_every_row_of_a_table_has_is_no_cell_editor(browser):
    rows = "".join(f"<tr><td>{name}<td><input aria-label={name}>" for name in ("Tea", "Jam"))
    browser.show(f"<table><tr><th>Item<th>Count{rows}</table>")
    assert browser.set_value(role="text_field", name="Jam", value="3").outcome == "confirmed"


@CHROMIUM_FIRST
def test_a_wide_cell_is_clicked_on_its_words(browser):
    cells = "<td><span id=leeks>Leeks</span><td><span id=kale>Kale</span> <small>new</small>"
    browser.show(f"{LOGGED}<table style='width: 100%'><tr><th>Crop<th>Next<tr>{cells}</table>")
    browser.click(name="Leeks")
    browser.click(name="Kale new")
    assert browser.page.evaluate("log") == ["leeks", "kale"]
