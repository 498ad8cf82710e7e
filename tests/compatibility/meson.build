test(
  'compatibility',
  executable('test-compatibility', 'compatibility.c', dependencies: test_support),
  kwargs: gtest,
)

# programs/ holds the examples as they were first released. Never edit those.
released = [
  shared_module(
    'proportional',
    'programs/proportional.c',
    name_prefix: '',
    include_directories: public_headers,
    dependencies: math,
  ),
  executable('compare', 'programs/compare.c', dependencies: embed),
  executable('first', 'programs/first.c', dependencies: embed),
]
test(
  'plug-ins',
  executable('test-plug-ins', 'plug_ins.c', dependencies: test_support),
  kwargs: gtest + {'depends': [gtest['depends'], released]},
)
