# A short baseline for the manual's commands.
version: 1
checks:
  - {scenario: demo, set: {stop: {steps: 50}}, metric: time_s, tolerance: 1%}
