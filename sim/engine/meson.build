sim_sources += files(
  'engine.c',
  'timers.c',
  'fluid.cpp',
)
