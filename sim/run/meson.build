sim_sources += files(
  'allreduce.c',
  'certificate.c',
  'child.c',
  'conformance.c',
  'interrupt.c',
  'progress.c',
  'simulate.c',
  'staging.c',
  'synth.c',
  'training_data.c',
  'verify.c',
)
