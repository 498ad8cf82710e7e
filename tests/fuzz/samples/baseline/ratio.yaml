checks:
  - {name: a, scenario: scenario.yaml, set: {jitter: 1%}, over: {jitter: 0}, seeds: 2, max: 1.5}
