test(
  'failures',
  executable('test-failures', 'failures.c', dependencies: test_support),
  kwargs: gtest,
)
