sim_dependencies += dependency('cminpack', include_type: 'system')
sim_sources += files(
  'errors.c',
  'fit.c',
  'network.c',
  'network_knobs.c',
  'network_plot.c',
  'network_trials.c',
)
