test(
  'leftovers',
  executable('test-leftovers', 'leftovers.c', dependencies: test_support),
  kwargs: gtest,
)
