sim_sources += files(
  'allreduce.c',
  'batching.c',
  'collective.c',
  'disturber.c',
  'instance.c',
  'job.c',
  'servers.c',
  'services.c',
  'stall.c',
  'steps.c',
  'tasks.c',
  'team.c',
  'train.c',
  'worker.c',
)
subdir('hosts')
