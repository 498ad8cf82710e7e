sim_sources += files(
  'arrays.c',
  'curve.c',
  'error.c',
  'intern.c',
  'installation.c',
  'python.c',
  'quantity.c',
  'random.c',
  'stats.c',
  'suggest.c',
)
