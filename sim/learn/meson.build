sim_sources += files(
  'factorisation.c',
  'mlp.c',
  'noise.c',
  'real.c',
)
