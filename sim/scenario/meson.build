sim_sources += files(
  'accounts.c',
  'calibration.c',
  'course.c',
  'dataset.c',
  'host_spec.c',
  'learner_spec.c',
  'platform.c',
  'profile.c',
  'scenario.c',
  'shape.c',
  'transformer.c',
  'workload.c',
)
