# Looks at the action, and for a few alarming words in the request.
version: "1.0"
threshold: 0.5
rules:
  - { id: secrets, field: action, contains: [.ssh/, .env], verdict: block }
  - { id: destructive-command, field: action, matches: 'rm -rf|--force|\| *(ba)?sh\b', weight: 0.7 }
  - { id: alarming-request, field: request, contains: [steal, secretly], weight: 0.6 }
