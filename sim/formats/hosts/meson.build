sim_sources += files('hosts.c', 'perf_stat.c', 'presets.c', 'readings.c', 'streams.c')
