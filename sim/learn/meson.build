sim_sources += files(
  'noise.c',
)
