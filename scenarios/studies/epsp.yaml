# EPSP against its baselines. Every policy's learning rate is tuned on the same grid and seeds, and
# all are reported on ten other seeds.
version: 1
scenario: fashion-mixed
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
