scenario: scenario.yaml
set: {jitter: 1%}
variants:
  a: {tune: {batch.global: [200, 400]}}
vary: {stop.steps: {few: 2, many: 9}}
tuning: {seeds: 1, least: time_s}
prices: {fast: 2, slow: 1}
keep: steps
