sim_sources += files(
  'learner_spec.c',
  'platform.c',
  'scenario.c', 'shape.c',
  'workload.c',
)
