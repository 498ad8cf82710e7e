sim_sources += files(
  'learner_spec.c',
  'platform.c',
  'scenario.c',
  'workload.c',
)
