version: 1
allow:
  effects: [observe, input, launch]
deny:
  tools: [hotkey]
  effects: [clipboard]
  apps: [thunderbird]
  urls: [link_local, bank.example]
resources:
  desktop: {display: false}
foreground: never
approve: [risky]
