sim_sources += files(
  'changes.c',
  'consent.c',
  'grid.c',
  'module.c',
  'overrides.c',
  'points.c',
  'policy_block.c',
  'python_policy.c',
  'shipped.c',
)
subdir('data')
subdir('hosts')
subdir('plans')
subdir('platform')
subdir('scenario')
subdir('workload')
