test(
  'embedding',
  executable('test-embedding', 'embedding.c', dependencies: [test_support, embed]),
  kwargs: gtest,
)
test('completion', find_program('completion.sh'), args: guides['paddock.bash'])
executable('embed-example', '../../examples/embed/compare.c', dependencies: embed)
