executable('canary', 'canary.c', c_args: '-D_GNU_SOURCE', dependencies: dependency('threads'))
