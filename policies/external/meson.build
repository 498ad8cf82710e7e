external_needs = declare_dependency(
  compile_args: '-D_GNU_SOURCE',
  dependencies: dependency('jansson', include_type: 'system'),
)
foreach kind : ['batch', 'sync', 'allreduce', 'contention']
  external = {'sources': files(kind + '.c', 'peer.c', 'process.c'), 'needs': [external_needs]}
  policy_lists += {kind: policy_lists[kind] + {'external': external}}
endforeach
