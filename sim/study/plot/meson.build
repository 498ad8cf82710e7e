sim_sources += files(
  'figure.c',
  'layout.c',
  'legend.c',
  'lettering.c',
  'marks.c',
  'save.c',
  'scale.c',
  'styles.c',
)
