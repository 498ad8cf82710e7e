test(
  'generated',
  executable('test-generated', 'checks.c', 'draw.c', dependencies: test_support),
  kwargs: gtest + slow,
)
