marker = shared_module('marker', 'marker.c', name_prefix: '', include_directories: public_headers)
test(
  'consent',
  executable('test-consent', 'consent.c', dependencies: [test_support, embed]),
  kwargs: gtest + {'depends': [gtest['depends'], marker]},
)
test(
  'leftovers',
  executable('test-leftovers', 'leftovers.c', dependencies: test_support),
  kwargs: gtest,
)
