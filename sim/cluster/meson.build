sim_sources += files(
  'fabric.c',
  'nodes.c',
  'ports.c',
  'router.c',
  'topology.c',
)
