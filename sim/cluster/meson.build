sim_sources += files(
  'fabric.c',
  'nodes.c',
  'router.c',
  'topology.c',
)
