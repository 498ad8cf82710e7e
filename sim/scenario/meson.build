sim_sources += files(
  'platform.c',
  'scenario.c',
  'workload.c',
)
