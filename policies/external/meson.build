external_needs = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  dependencies: dependency('jansson', include_type: 'system'),
)
# All but what starts programs, which the fuzz targets replace.
external_sources = {}
foreach kind : ['batch', 'sync', 'allreduce', 'contention']
  external_sources += {kind: files(kind + '.c', 'peer.c')}
  external = {
    'sources': external_sources[kind] + files('keeper.c', 'process.c'),
    'needs': [external_needs],
  }
  policy_lists += {kind: policy_lists[kind] + {'external': external}}
endforeach
