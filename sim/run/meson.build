sim_sources += files(
  'allreduce.c',
  'child.c',
  'conformance.c',
  'interrupt.c',
  'progress.c',
  'simulate.c',
  'staging.c',
  'training_data.c',
)
