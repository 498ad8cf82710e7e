plan_test_support = static_library('plan-test-support', 'graphs.c', dependencies: test_support)
foreach name : ['exact', 'files', 'msccl', 'properties', 'scale']
  test(
    'plans-' + name,
    executable('test-' + name, name + '.c', link_with: plan_test_support, dependencies: test_support),
    kwargs: name == 'exact' ? gtest + slow : gtest,
  )
endforeach
