sim_sources += files('hosts.c', 'presets.c', 'streams.c')
