version: 1
scenario: scenario.yaml
variants:
  equal: {batch: {policy: static, global: 200}}
  balanced: {batch: {policy: saddle, scale: false, global: 200}}
vary: {jitter: [0%, 5%]}
seeds: 2
