sim_sources += files(
  'dataset.c',
  'hosts.c',
  'learner_spec.c',
  'platform.c',
  'scenario.c',
  'shape.c',
  'workload.c',
)
