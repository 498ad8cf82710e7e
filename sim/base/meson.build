sim_sources += files(
  'arrays.c',
  'curve.c',
  'error.c',
  'quantity.c',
  'random.c',
  'stats.c',
  'suggest.c',
)
