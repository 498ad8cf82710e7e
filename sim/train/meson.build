sim_sources += files(
  'allreduce.c',
  'batching.c',
  'collective.c',
  'disturber.c',
  'instance.c',
  'job.c',
  'services.c',
  'stall.c',
  'train.c',
  'worker.c',
)
subdir('hosts')
