sim_sources += files(
  'comparison.c',
  'fingerprint.c',
  'gate.c',
  'pool.c',
  'runner.c',
  'slurm.c',
  'sweep.c',
  'tuning.c',
  'witness.c',
  'workspace.c',
)
subdir('plot')
