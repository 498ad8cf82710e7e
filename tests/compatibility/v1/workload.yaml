version: 1
gradient: 100MB
compute:
  fast: {fixed: 10ms, per_sample: 1ms, max_batch: 512}
  slow: {measured: [[10, 40ms], [200, 610ms]]}
samples: 2000
learner:
  kind: noise
  metric: accuracy
  target: 0.9
  base_batch: 200
  curve: [[0, 0], [100, 0.95]]
  noise: {200: [[0, 1, 2], [100, 1, 4]], 400: [[0, 1, 2], [100, 1, 4]]}
