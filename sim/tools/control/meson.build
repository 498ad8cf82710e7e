sim_sources += files('hosted_policy.c', 'serve.c')
