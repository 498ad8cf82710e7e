sim_sources += files('forest_tools.c', 'hosts.c', 'perf_stat.c', 'presets.c', 'readings.c', 'streams.c')
