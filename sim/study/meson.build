sim_sources += files(
  'comparison.c',
  'fingerprint.c',
  'pool.c',
  'runner.c',
  'sweep.c',
  'tuning.c',
  'workspace.c',
)
subdir('plot')
