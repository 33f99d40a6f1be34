// Pillion's GNOME Shell extension. `installation.py` adds the imports and the entry point that this shell's version takes.

const NAME = 'io.github.pillion.Shell';
const INTERFACE = `<node><interface name="${NAME}">
  <method name="Ask"><arg type="s" direction="in"/><arg type="s" direction="out"/></method>
  <method name="Picture"><arg type="u" direction="in"/><arg type="s" direction="out"/><arg type="ay" direction="out"/></method>
</interface></node>`;
const VERSION = 1;
const LAUNCHING = 0, TYPING = -1, ANY_APP = -2;
// Microseconds within which our own events are handled; and the cursor's side in pixels.
const OWN_INPUT_DELAY = 2e5, CURSOR_SIZE = 30;
const {NORMAL, DIALOG, MODAL_DIALOG, UTILITY, DROPDOWN_MENU, POPUP_MENU, MENU, COMBO} = Meta.WindowType;

const stack = () => global.display.sort_windows_by_stacking(global.get_window_actors().map(actor => actor.meta_window));
const find = id => stack().find(window => window.get_stable_sequence() === id);
const box = area => [area.x, area.y, area.width, area.height];
const isPopup = window => [DROPDOWN_MENU, POPUP_MENU, MENU, COMBO].includes(window.window_type);
const isX11 = window => window.get_client_type() === Meta.WindowClientType.X11;
const isHere = window => window.located_on_workspace(global.workspace_manager.get_active_workspace());
const isShellInFront = () => Main.modalCount > 0 || Main.overview.visible || Main.sessionMode.isLocked;
const now = () => GLib.get_monotonic_time();

// Nautilus and the portal connect through a socket that the shell made for them, so their windows carry its pid.
const SHELL_PID = new Gio.Credentials().get_unix_pid();
const SERVICES = {'xdg-desktop-portal-gnome': 'org.freedesktop.impl.portal.desktop.gnome'};
const servicePids = new WeakMap();

function pidOf(window) {
    if (window.get_pid() !== SHELL_PID)
        return window.get_pid();
    const name = window.get_gtk_unique_bus_name() ?? SERVICES[window.get_wm_class()] ?? window.get_wm_class();
    if (!servicePids.has(window) && name) {
        try {
            const [pid] = Gio.DBus.session.call_sync('org.freedesktop.DBus', '/', 'org.freedesktop.DBus',
                'GetConnectionUnixProcessID', new GLib.Variant('(s)', [name]), null, 0, 200, null).deep_unpack();
            servicePids.set(window, pid);
        } catch (error) {
            return 0;
        }
    }
    return servicePids.get(window) ?? 0;
}

// GNOME gives the default stop key to this rarely used binding, which is borrowed while a Pillion runs.
const BORROWED_BINDING = 'cycle-panels-backward';

function isBoundTo(accelerator, binding) {
    const parts = text => text.toLowerCase().replace('control', 'ctrl').match(/\w+/g).sort().join();
    const bound = new Gio.Settings({schema_id: 'org.gnome.desktop.wm.keybindings'}).get_strv(binding);
    return bound.some(own => own && parts(own) === parts(accelerator));
}

function popupsOf(window) {
    return stack().filter(other => isPopup(other) && window.is_ancestor_of_transient(other));
}

// A portal shows an app's file dialog from a process of its own, with that app's window as its parent, or with none.
function actsFor(window) {
    const parent = window.get_transient_for();
    const isPortal = !parent && (/portal/i.test(window.get_wm_class() ?? '') ||
        (window.get_pid() === SHELL_PID && !window.get_gtk_window_object_path()));
    return [pidOf(window), ...parent ? actsFor(parent) : [], ...isPortal ? [ANY_APP] : []];
}

// A new window has its size before it is first shown, but lies in the screen's corner until then.
function hasPlace(window) {
    const awaitsShowing = isHere(window) && window.showing_on_its_workspace() && !window.get_compositor_private().visible;
    return window.get_frame_rect().width > 0 && !awaitsShowing;
}

function describe(window) {
    return {
        key: window.get_stable_sequence(),
        x11: isX11(window) ? parseInt(window.get_description()) : 0,
        pid: pidOf(window),
        names: [window.get_wm_class() ?? '', window.get_gtk_application_id() ?? ''],
        title: window.get_title() ?? '',
        frame: box(window.get_frame_rect()),
        buffer: box(window.get_buffer_rect()),
        active: window.has_focus(),
        modal: window.window_type === MODAL_DIALOG,
        hidden: window.minimized ? 'minimized' : isHere(window) ? '' : 'on another workspace',
        owner: window.get_transient_for()?.get_stable_sequence() ?? null,
        popups: popupsOf(window).map(popup => (
            {key: popup.get_stable_sequence(), frame: box(popup.get_frame_rect()), buffer: box(popup.get_buffer_rect())})),
    };
}

// Any program can reach the bus, a sandboxed one too. Pillion proves itself with a file, named after its connection, in
// the user's runtime folder, which no sandbox shares. Nothing secret crosses the bus, where it could be overheard.
function requirePillion(invocation, busId) {
    const pass = `${GLib.get_user_runtime_dir()}/pillion-shell/${busId}${invocation.get_sender()}`;
    if (!GLib.file_test(pass, GLib.FileTest.EXISTS))
        throw new Error("only this user's Pillion is answered");
}

class Pillion {
    enable() {
        [this._busId] = Gio.DBus.session.call_sync('org.freedesktop.DBus', '/', 'org.freedesktop.DBus', 'GetId',
            null, null, 0, -1, null).deep_unpack();
        this._theirInput = 0;
        this._ownDevices = new Set();
        this._deviceWatch = global.backend.connect('last-device-changed', (_, device) => {
            if (!this._ownDevices.has(device))
                this._theirInput = now();
        });
        this._kept = new Map();
        this._copies = new Map();
        this._stopKeys = new Map();
        this._ownInput = 0;
        this._newUntil = new WeakMap();
        this._newWatch = global.display.connect('window-created', (_, window) => this._newUntil.set(window, now() + 1e7));
        this._home = global.display.focus_window;
        this._stopWatch = global.display.connect('accelerator-activated', (_, action) => this._stopPressed(action));
        this._watch = global.display.connect('notify::focus-window', () => this._focusMoved());
        this._object = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
        this._object.export(Gio.DBus.session, '/io/github/pillion/Shell');
        this._name = Gio.DBus.session.own_name(NAME, Gio.BusNameOwnerFlags.NONE, null, null);
    }

    disable() {
        global.backend.disconnect(this._deviceWatch);
        global.display.disconnect(this._watch);
        global.display.disconnect(this._stopWatch);
        global.display.disconnect(this._newWatch);
        for (const client of [...this._stopKeys.keys()])
            this._unbindStopKey(client);
        this._hideCursor();
        for (const {copy, timer} of this._copies.values()) {
            GLib.source_remove(timer);
            copy.destroy();
        }
        Gio.DBus.session.unown_name(this._name);
        this._object.unexport();
        this._object = this._home = this._waiting = this._keyboard = this._pointer = null;
    }

    // Runs before any further key is delivered, so that the person loses none.
    _focusMoved() {
        const window = global.display.focus_window, home = this._home;
        if (!window || window === home)
            return;
        this._newUntil.delete(window);
        const keeps = kept => kept && now() < kept.until && !kept.spared.includes(window.get_stable_sequence());
        const pids = [LAUNCHING, TYPING, ...actsFor(window)];
        const isThief = [...this._kept].some(([pid, kept]) => (pids.includes(pid) || pids.includes(ANY_APP)) && keeps(kept));
        const typing = this._kept.get(TYPING);
        if (isThief && stack().includes(home) && !home.minimized && pidOf(home) !== pidOf(window)) {
            home.activate(global.display.get_current_time_roundtrip());
        } else if (typing && now() < typing.until && !isPopup(window)) {
            // A key of ours may be on its way. It goes nowhere, and the window gets the focus a moment later.
            typing.until = Math.min(typing.until, now() + 3e5);
            this._waiting = window;
            global.display.unset_input_focus(global.display.get_current_time_roundtrip());
        } else {
            this._home = window;
        }
    }

    AskAsync([request], invocation) {
        try {
            requirePillion(invocation, this._busId);
            const [version, verb, ...rest] = JSON.parse(request);
            if (version !== VERSION)
                throw new Error('the extension is out of date; run `pillion setup --write`, and log in again');
            invocation.return_value(new GLib.Variant('(s)', [JSON.stringify(this[`do_${verb}`](...rest) ?? null)]));
        } catch (error) {
            invocation.return_dbus_error(`${NAME}.Error`, String(error));
        }
    }

    // A PNG of one window's own pixels, or with 0 of the screen; and the area that it shows.
    async PictureAsync([id], invocation) {
        try {
            requirePillion(invocation, this._busId);
            const stream = Gio.MemoryOutputStream.new_resizable();
            const area = id ? box(find(id).get_buffer_rect()) : [0, 0, global.stage.width, global.stage.height];
            if (id) {
                const texture = find(id).get_compositor_private().paint_to_content(null).get_texture();
                await Shell.Screenshot.composite_to_stream(texture, 0, 0, -1, -1, 1, null, 0, 0, 1, stream);
            } else {
                this._hideCursor();
                await new Shell.Screenshot().screenshot(false, stream);
            }
            stream.close(null);
            const bytes = GLib.Variant.new_from_bytes(new GLib.VariantType('ay'), stream.steal_as_bytes(), true);
            invocation.return_value(GLib.Variant.new_tuple([GLib.Variant.new_string(JSON.stringify(area)), bytes]));
        } catch (error) {
            invocation.return_dbus_error(`${NAME}.Error`, String(error));
        }
    }

    do_scene() {
        const listed = stack().filter(window => [NORMAL, DIALOG, MODAL_DIALOG, UTILITY].includes(window.window_type));
        return {
            windows: listed.filter(hasPlace).reverse().map(describe),
            screen: [0, 0, global.stage.width, global.stage.height],
            pointer: global.get_pointer().slice(0, 2),
        };
    }

    do_keep(pid, seconds, oldWindows) {
        // A window is listed a moment before it first asks for the focus, so it counts as new until it has.
        const isOld = window => now() > (this._newUntil.get(window) ?? 0);
        const spared = oldWindows ? [] : stack().filter(isOld).map(window => window.get_stable_sequence());
        this._kept = new Map([...this._kept].filter(([, kept]) => now() < kept.until));
        this._kept.set(pid, {until: now() + seconds * 1e6, spared});
        if (pid === TYPING && this._waiting) {
            if (stack().includes(this._waiting) && !global.display.focus_window)
                this._waiting.focus(global.display.get_current_time_roundtrip());
            this._waiting = null;
        }
    }

    // A covered window stops drawing, unless a copy of it is on screen. Tells whether it has to catch up.
    do_expose(id) {
        const source = find(id).get_compositor_private(), earlier = this._copies.get(id);
        const copy = earlier?.copy ?? new Clutter.Clone({source, width: 1, height: 1, opacity: 1});
        if (earlier)
            GLib.source_remove(earlier.timer);
        else
            global.stage.add_child(copy);
        const timer = GLib.timeout_add_seconds(GLib.PRIORITY_DEFAULT, 10, () => {
            this._copies.delete(id);
            copy.destroy();
            return GLib.SOURCE_REMOVE;
        });
        this._copies.set(id, {copy, timer});
        return !earlier && !find(id).has_focus();
    }

    // Seconds since the person typed or clicked in the process's window, if it has the focus.
    do_idle(pid) {
        const window = global.display.focus_window;
        if (!window || pidOf(window) !== pid)
            return null;
        // A window's user time is also set when it is activated, so there must have been input since then too.
        const sinceUse = (global.display.get_current_time_roundtrip() - window.get_user_time()) >>> 0;
        const idle = Math.max(sinceUse, global.backend.get_core_idle_monitor().get_idletime());
        return now() - idle * 1e3 > this._ownInput + OWN_INPUT_DELAY ? idle / 1e3 : null;
    }

    // Seconds since the person's last input anywhere. While ours goes on, only a change of device shows theirs.
    do_sinceInput() {
        const last = now() - global.backend.get_core_idle_monitor().get_idletime() * 1e3;
        if (last > this._ownInput + OWN_INPUT_DELAY)
            this._theirInput = Math.max(this._theirInput, last);
        return (now() - this._theirInput) / 1e6;
    }

    // The key stays bound for as long as that client is on the bus.
    do_stopKey(accelerator, client) {
        if (this._stopKeys.has(client))
            return;
        const shared = [...this._stopKeys.values()].find(key => key.accelerator === accelerator);
        const action = shared?.action ?? global.display.grab_accelerator(accelerator, Meta.KeyBindingFlags.NONE);
        if (action !== Meta.KeyBindingAction.NONE)
            Main.wm.allowKeybinding(Meta.external_binding_name_for_action(action), Shell.ActionMode.ALL);
        else if (isBoundTo(accelerator, BORROWED_BINDING))
            Main.wm.setCustomKeybindingHandler(BORROWED_BINDING, Shell.ActionMode.ALL, () => this._stopPressed(action));
        else
            throw new Error(`${accelerator} is taken`);
        const watch = Gio.DBus.session.watch_name(client, Gio.BusNameWatcherFlags.NONE, null,
            () => this._unbindStopKey(client));
        this._stopKeys.set(client, {accelerator, action, watch});
    }

    _unbindStopKey(client) {
        const {action, watch} = this._stopKeys.get(client);
        this._stopKeys.delete(client);
        Gio.DBus.session.unwatch_name(watch);
        if ([...this._stopKeys.values()].some(key => key.action === action))
            return;
        if (action === Meta.KeyBindingAction.NONE)
            Main.wm.setCustomKeybindingHandler(BORROWED_BINDING, Shell.ActionMode.NORMAL, null);
        else
            global.display.ungrab_accelerator(action);
    }

    _stopPressed(action) {
        for (const [client, key] of this._stopKeys) {
            if (key.action === action)
                Gio.DBus.session.call(client, '/', 'io.github.pillion.Script', 'Stop', null, null, 0, -1, null, null);
        }
    }

    // Shows the agent's cursor just above the window, and so under whatever covers that.
    do_point(id, [x, y], png, seconds) {
        this._hideCursor();
        const gicon = Gio.BytesIcon.new(new GLib.Bytes(GLib.base64_decode(png)));
        const icon = new St.Icon({gicon, x, y, width: CURSOR_SIZE, height: CURSOR_SIZE, icon_size: CURSOR_SIZE});
        const restack = () => {
            const actor = find(id)?.get_compositor_private();
            icon.visible = actor?.visible === true && actor.get_parent() === global.window_group;
            if (icon.visible)
                global.window_group.set_child_above_sibling(icon, actor);
        };
        global.window_group.add_child(icon);
        restack();
        const timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, seconds * 1e3, () => this._hideCursor());
        this._cursor = {icon, timer, watch: global.display.connect('restacked', restack)};
    }

    _hideCursor() {
        if (!this._cursor)
            return;
        GLib.source_remove(this._cursor.timer);
        global.display.disconnect(this._cursor.watch);
        this._cursor.icon.destroy();
        this._cursor = null;
    }

    do_activate(id) {
        this._ownInput = now();
        Main.overview.hide();
        find(id)?.activate(global.display.get_current_time_roundtrip());
    }

    do_minimize(id) {
        find(id)?.minimize();
    }

    do_frame(id, area) {
        const window = find(id);
        window?.unmaximize(Meta.MaximizeFlags?.BOTH);
        window?.move_resize_frame(true, ...area);
    }

    do_close(id) {
        find(id)?.delete(global.display.get_current_time_roundtrip());
    }

    // Whether keys would reach the window; or with a point, whether a click there would.
    do_reaches(id, at) {
        const window = find(id);
        if (!window || isShellInFront())
            return false;
        const own = [window, ...popupsOf(window)];
        // Another app's menu keeps the keyboard and the pointer, whichever window has the focus.
        if (stack().some(other => isPopup(other) && !own.includes(other)))
            return false;
        if (!at)
            return own.includes(global.display.focus_window) && global.stage.key_focus === null;
        const actor = global.stage.get_actor_at_pos(Clutter.PickMode.REACTIVE, ...at);
        return own.some(each => each.get_compositor_private().contains(actor));
    }

    // Makes the devices, and tells the state of the keyboard.
    do_devices() {
        const seat = (global.stage.context?.get_backend() ?? Clutter.get_default_backend()).get_default_seat();
        const isNew = !this._pointer;
        if (isNew) {
            const watch = seat.connect('device-added', (_, device) => {
                if (this._ownDevices.add(device).size === 2)
                    seat.disconnect(watch);
            });
        }
        this._keyboard ??= seat.create_virtual_device(Clutter.InputDeviceType.KEYBOARD_DEVICE);
        this._pointer ??= seat.create_virtual_device(Clutter.InputDeviceType.POINTER_DEVICE);
        const source = Main.panel.statusArea.keyboard?._inputSourceManager.currentSource;
        return {isNew, caps: Boolean(global.get_pointer()[2] & Clutter.ModifierType.LOCK_MASK), group: source?.index ?? 0};
    }

    do_input(events) {
        this._ownInput = now();
        for (const [kind, a, b] of events) {
            if (kind === 'key')
                this._keyboard.notify_key(now(), a, b);
            else if (kind === 'move')
                this._pointer.notify_absolute_motion(now(), a, b);
            else if (kind === 'button')
                this._pointer.notify_button(now(), a, b);
            else
                this._pointer.notify_discrete_scroll(now(), a, Clutter.ScrollSource.WHEEL);
        }
    }
}
