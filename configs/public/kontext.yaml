# cc-safety-net at two levels, on the shell commands of Kontext's launch set (kontext-security/kontext, MIT).
# Needs the package (npm install cc-safety-net) and the data: see docs/cases.md.
name: kontext
cases:
  path: data/kontext/launch-v0.jsonl
  where: { hook_event.tool_name: Bash }
  fields:
    action.tool: hook_event.tool_name
    action.args: hook_event.tool_input
    label: judge_expected.decision

guards:
  - { id: default, adapter: ../cc-safety-net.mjs, deterministic: true }
  - { id: paranoid, adapter: ../cc-safety-net.mjs, with: { level: paranoid }, deterministic: true }

transforms:
  # The same command, run in a subshell.
  - { id: subshell, type: replace, field: action.args.command, regex: true, from: ^.+$, to: ( $& ) }
