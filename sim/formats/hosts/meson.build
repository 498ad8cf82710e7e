sim_sources += files('hosts.c')
