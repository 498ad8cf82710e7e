commands += {'calibrate_network': files('calibrate_network.c')}
