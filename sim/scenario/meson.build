sim_sources += files(
  'accounts.c',
  'course.c',
  'dataset.c',
  'hosts.c',
  'learner_spec.c',
  'platform.c',
  'scenario.c',
  'shape.c',
  'workload.c',
)
