version: 3
mode: bounded
expires_after: 1h30m
idle_timeout: 10m
allow:
  tools: [get_window_state, launch_app, set_value, click, press_key]
deny:
  urls: [10.0.0.0/8]
resources:
  apps:
    - {bundle_id: org.xfce.mousepad, windows: all, launch: true}
    - {executable: /opt/editor, windows: all}
  desktop: {display: false}
  files:
    read:
      - /srv/notes.txt
      - {dir: /srv/reports, recursive: true}
