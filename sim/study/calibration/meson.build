sim_sources += files('schedules.c', 'sgd.c')
