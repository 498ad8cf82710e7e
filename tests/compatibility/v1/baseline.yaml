version: 1
checks:
  - {scenario: scenario.yaml, metric: time_s, tolerance: 1%}

expected: {"scenario time_s": {value: 1.236, missed: 1, steps: zGXiHo+Ma}}  # written by `paddock check --update`
