commands += {'plot': files('plot.c')}
