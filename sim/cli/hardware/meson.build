commands += {'calibrate_network': files('calibrate_network.c')}
commands += {'validate': files('validate.c')}
