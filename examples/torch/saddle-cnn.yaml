# The study `saddle-real`, on a convolutional net with a momentum of 0.9. Each policy has its
# learning rate tuned for accuracy, on one other seed.
version: 1
scenario: fashion-cnn.yaml
variants:
  static:
    batch: {policy: static, global: 256}
    tune: &rates {workload.learner.options.learning_rate: [0.05, 0.1, 0.2]}
  saddle:
    batch: {policy: saddle, global: 256}
    tune: *rates
tuning: {seeds: 1, most: metric}
seeds: 5
