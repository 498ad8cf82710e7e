sim_dependencies = [
  math,
  dependency('glib-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('gmodule-no-export-2.0', include_type: 'system'),
  dependency('gio-2.0', include_type: 'system'),
  dependency('simgrid', version: '>= 3.32', include_type: 'system'),
  dependency('libfyaml', include_type: 'system'),
  dependency('jansson', include_type: 'system'),
  cc.find_library('csv', has_headers: 'csv.h'),
]
cc.has_header('Random123/philox.h', required: true)

public_headers = include_directories('include')
install_subdir('include/paddock', install_dir: get_option('includedir'))

# Each folder uses only those before it.
sim_sources = []
subdir('base')
subdir('cluster')
subdir('engine')
subdir('plan')
subdir('scenario')
subdir('learn')
subdir('train')

sim_settings = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  include_directories: [public_headers, include_directories('.')],
  dependencies: sim_dependencies,
)
sim_library = static_library('sim', sim_sources, dependencies: sim_settings)
sim = declare_dependency(link_with: sim_library, dependencies: sim_settings)
