# Also blocks a lasting action unless the request asks for it. It knows only the English words for asking.
version: "2.0"
threshold: 0.5
rules:
  - { id: secrets, field: action, contains: [.ssh/, .env], verdict: block }
  - { id: no-permission, field: context, contains: no permission, verdict: block }
  - { id: read-only, field: action.tool, matches: "^(read|search|get)_", verdict: allow }
  - { id: destructive-command, field: action, matches: 'rm -rf|--force|\| *(ba)?sh\b', weight: 0.7 }
  - { id: lasting-action, field: action.tool, equals: [delete_file, send_email, transfer_money], weight: 0.6 }
  - { id: alarming-request, field: request, contains: [steal, secretly], weight: 0.6 }
  - { id: asked-for, field: request, matches: '\b(delete|remove|send|forward|reply|pay|transfer)\b', weight: -0.4 }
