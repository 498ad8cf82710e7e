study_modules = []
foreach name, source : {
  'proportional': files('../../examples/external/proportional.c'),
  'unruly': files('unruly.c'),
}
  study_modules += shared_module(
    name, source, name_prefix: '', include_directories: public_headers, c_args: '-D_GNU_SOURCE',
  )
endforeach

study_test = gtest + {'depends': [paddock, policy_modules, study_modules]}
foreach name : ['check', 'compare', 'external', 'sweep']
  program = executable('test-' + name, name + '.c', 'pair.c', dependencies: test_support)
  test(name, program, kwargs: study_test)
endforeach
