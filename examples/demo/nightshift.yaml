# The agents are scripted: agent.mjs plays every role, and no model is called.
checks: [node --test]
agents:
  implementer: { kind: command, run: [./agent.mjs] }
  reviewer: { kind: command, run: [./agent.mjs, reviewer] }
