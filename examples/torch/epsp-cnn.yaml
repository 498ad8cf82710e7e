# The study `epsp`, on a convolutional net, and cut down to minutes. Each policy has the momentum
# that tuning chose there, but at least 0.5. Its learning rate is tuned for time, on one other seed.
# `bsp` with `saddle` is in saddle-cnn.yaml.
version: 1
scenario: fashion-cnn.yaml
variants:
  bsp:
    sync: bsp
    workload.learner.options.momentum: 0.9
    tune: {workload.learner.options.learning_rate: [0.05, 0.1, 0.2]}
  epsp:
    sync: epsp
    workload.learner.options.momentum: 0.9
    tune: {workload.learner.options.learning_rate: [0.05, 0.1, 0.2]}
  epsp-slack:
    sync: {policy: epsp, staleness: 1}
    workload.learner.options.momentum: 0.5
    tune: {workload.learner.options.learning_rate: [0.1, 0.2, 0.4]}
  asp:
    sync: asp
    workload.learner.options.momentum: 0.5
    tune: {workload.learner.options.learning_rate: [0.025, 0.05, 0.1]}
  ssp:
    sync: ssp
    workload.learner.options.momentum: 0.75
    tune: {workload.learner.options.learning_rate: [0.0125, 0.025, 0.05]}
  dynsgd:
    sync: dynsgd
    workload.learner.options.momentum: 0.5
    tune: {workload.learner.options.learning_rate: [0.05, 0.1, 0.2]}
  sync-opt:
    sync: {policy: sync-opt, backups: 2}
    workload.learner.options.momentum: 0.9
    tune: {workload.learner.options.learning_rate: [0.05, 0.1, 0.2]}
  flexrr:
    sync: flexrr
    workload.learner.options.momentum: 0.5
    tune: {workload.learner.options.learning_rate: [0.0125, 0.025, 0.05]}
tuning: {seeds: 1}
seeds: 4
