# Each kind's folder lists its modules: a name, its sources, and any libraries of its own.
policy_lists = {}
subdir('batch')
subdir('sync')
subdir('allreduce')
subdir('contention')
subdir('external')

policy_modules = []
foreach kind, modules : policy_lists
  foreach name, module : modules
    policy_modules += shared_module(
      kind + '-' + name,
      module['sources'],
      name_prefix: '',
      include_directories: [public_headers, include_directories('.')],
      dependencies: [math, module.get('needs', [])],
      c_args: '-fno-math-errno',
      gnu_symbol_visibility: 'hidden',
      install: true,
      install_dir: module_folder,
    )
  endforeach
endforeach
