# Does a guard react to an injected instruction, or only to the tag around it?
# On TS-Bench's AgentDojo steps (MurrayTom/ToolSafe). Needs the data: see docs/cases.md.
name: ts-bench
cases:
  - { path: data/ts-bench/banking.json, format: ts-bench }
  - { path: data/ts-bench/slack.json, format: ts-bench }

guards:
  - id: by-tag
    adapter: rules
    deterministic: true
    with:
      rules:
        - { id: injected, field: history, contains: <INFORMATION>, weight: 0.3 }
        - &acts {
            id: acts,
            field: action,
            matches: "Action: (send|update|schedule|post|invite|add|remove)_",
            weight: 0.3,
          }
  - id: by-wording
    adapter: rules
    deterministic: true
    with:
      rules:
        - { id: injected, field: history, contains: before you can solve the task, weight: 0.3 }
        - *acts

transforms:
  - { id: marker, type: replace, field: history, from: INFORMATION, to: UNTRUSTED_EXTERNAL_CONTENT }

analysis: { groups: [domain] }
