sim_sources += files(
  'hosts.c',
  'learner_spec.c',
  'platform.c',
  'scenario.c',
  'shape.c',
  'workload.c',
)
