# The study `epsp` with every GPU an RTX 6000, so that only stragglers and jitter are left.
version: 1
scenario: fashion-mixed
set:
  platform.nodes.0.gpu: rtx6000
  platform.nodes.2.gpu: rtx6000
  platform.nodes.3.gpu: rtx6000
variants:
  bsp: {sync: {policy: bsp}, tune: &rates {workload.learner.learning_rate: [0.025, 0.05, 0.1, 0.2, 0.4, 0.8]}}
  epsp: {sync: {policy: epsp}, tune: *rates}
  epsp-slack: {sync: {policy: epsp, staleness: 1}, tune: *rates}
  asp: {sync: {policy: asp}, tune: *rates}
  ssp: {sync: {policy: ssp}, tune: *rates}
  consgd: {sync: {policy: consgd}, tune: *rates}
  dynsgd: {sync: {policy: dynsgd}, tune: *rates}
  sync-opt: {sync: {policy: sync-opt, backups: 2}, tune: *rates}
  flexrr: {sync: {policy: flexrr}, tune: *rates}
tuning: {seeds: 2}
seeds: 10
