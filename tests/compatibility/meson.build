# These see only abi1/, the public headers as they were first released. Never edit those.
old_modules = []
foreach kind : ['batch', 'sync', 'allreduce', 'contention']
  old_modules += shared_module(
    'old-' + kind,
    'modules' / kind + '.c',
    name_prefix: '',
    include_directories: include_directories('abi1'),
  )
endforeach

test(
  'compatibility',
  executable('test-compatibility', 'compatibility.c', dependencies: test_support),
  kwargs: gtest + {'depends': [gtest['depends'], old_modules]},
)
