sim_sources += files('schedules.c', 'training.c')
